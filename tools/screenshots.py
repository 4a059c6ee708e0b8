"""Takes the pictures in docs/ again, by playing the release build in a virtual display.

Needs xvfb-run, xdotool and ffmpeg:  xvfb-run -s "-screen 0 1280x720x24" python3 tools/screenshots.py [NAME ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release/tercio"
GRAB = ["ffmpeg", "-y", "-loglevel", "error", "-f", "x11grab", "-video_size", "1280x720"]
# At high detail a software adapter draws a frame a second, and the game runs at a sixth of its speed.
FOLD_PANEL = "sleep 3 mousemove 60 27 sleep 2 click 1 sleep 2"


def hands(script: str, wait: float = 0.4) -> None:
    subprocess.run(["xdotool", *script.split()], check=True)
    time.sleep(wait)


@contextmanager
def playing(*arguments: str) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        with subprocess.Popen([str(PROGRAM), "play", *arguments], env=environment) as game:
            try:
                hands("search --sync --onlyvisible --name Tercio windowfocus mousemove 640 360", wait=1.5)
                yield
            finally:
                game.terminate()


@contextmanager
def playing_from(demo: str, seconds: float, orders: str = "") -> Iterator[None]:
    """Gets there without a window, which is quicker."""
    with tempfile.TemporaryDirectory() as folder:
        scenario, save = Path(folder, "start.toml"), Path(folder, f"{demo}.toml")
        scenario.write_text((ROOT / f"assets/demos/{demo}.toml").read_text() + orders)
        source = scenario if orders else demo
        subprocess.run([PROGRAM, "sim", source, "--seconds", str(seconds), "--save", save], check=True)
        with playing(str(save), "--quality", "high"):
            yield


def shoot(name: str) -> None:
    """Pauses, and waits for any notice to go."""
    hands("key F2 mousemove 1000 500", wait=4)
    command = [*GRAB, "-draw_mouse", "0", "-i", os.environ["DISPLAY"], "-frames:v", "1", "-q:v", "3"]
    subprocess.run([*command, str(ROOT / "docs" / f"{name}.jpg")], check=True)


def march() -> None:
    """The animation at the top of the README."""
    filters = "setpts=PTS/15,fps=9,scale=720:-1,split[a][b];[a]palettegen=128[p];[b][p]paletteuse=dither=none"
    command = [*GRAB, "-framerate", "0.6", "-t", "200", "-i", os.environ["DISPLAY"], "-filter_complex", filters]
    with playing("--quality", "high"):
        hands(FOLD_PANEL, wait=2)
        with subprocess.Popen([*command, str(ROOT / "docs/march.gif")]):
            hands("mousemove 400 298 sleep 1 mousedown 1")
            for step in range(1, 6):
                hands(f"mousemove {400 + 98 * step} {298 + 31 * step}", wait=1.3)
            hands("mouseup 1 sleep 2 mousemove 640 175 sleep 2 mousedown 3 sleep 6 mouseup 3 mousemove 1000 500")


def battle() -> None:
    posts = {"pikes": [110, 122], "reserve": [92, 128], "muskets": [128, 122]}
    order = "\n[[event]]\ntime = 1\naction = 'move'\ngroup = '{}'\nto = {}\nfacing = 0\n"
    with playing_from("battle", 45, "".join(order.format(*post) for post in posts.items())):
        hands(
            f"{FOLD_PANEL} mousemove 1190 650 sleep 2 click 1 sleep 2 mousemove 640 360 sleep 2 click --repeat 6 4",
            wait=4,
        )
        shoot("battle")


def ten_thousand() -> None:
    with playing("--units", "10000", "--quality", "high"):
        hands(f"{FOLD_PANEL} mousemove 600 330 sleep 1 click --repeat 3 4", wait=3)
        shoot("ten-thousand")


def word() -> None:
    with playing_from("parade", 10):
        hands(f"{FOLD_PANEL} mousemove 640 360 sleep 1 click --repeat 2 4", wait=2)
        shoot("word")


def overlays() -> None:
    with playing("siege", "--quality", "high"):
        hands("mousemove 60 71 sleep 0.5 click 1", wait=1)
        hands("mousemove 60 155 sleep 0.5 click 1", wait=1)
        for row in 0, 1, 4:
            hands(f"mousemove 24 {176 + 21 * row} sleep 0.5 click 1")
        hands("mousemove 640 340 sleep 0.5 click --repeat 2 4", wait=6)
        shoot("overlays")


if __name__ == "__main__":
    for scene in march, battle, ten_thousand, word, overlays:
        if scene.__name__ in sys.argv or len(sys.argv) == 1:
            scene()
