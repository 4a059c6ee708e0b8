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


def shoot(name: str) -> None:
    """Pauses, and waits for the opening hint to go."""
    hands("key F2 mousemove 1000 700", wait=6)
    command = [*GRAB, "-draw_mouse", "0", "-i", os.environ["DISPLAY"], "-frames:v", "1", "-q:v", "3"]
    subprocess.run([*command, str(ROOT / "docs" / f"{name}.jpg")], check=True)


def march() -> None:
    """The animation at the top of the README."""
    filters = "setpts=PTS/3,fps=9,scale=720:-1,split[a][b];[a]palettegen=96[p];[b][p]paletteuse=dither=none"
    command = [*GRAB, "-framerate", "3", "-t", "24", "-i", os.environ["DISPLAY"], "-filter_complex", filters]
    with playing(), subprocess.Popen([*command, str(ROOT / "docs/march.gif")]):
        hands("mousemove 60 50 click 1 mousemove 320 230 mousedown 1")
        for step in range(1, 6):
            hands(f"mousemove {320 + 142 * step} {230 + 56 * step}", wait=0.2)
        hands("mouseup 1 mousemove 1000 600")


def close_up() -> None:
    with playing("--quality", "high"):
        time.sleep(5)
        hands("key F2 mousemove 640 170 click --repeat 5 4", wait=1)
        hands("keydown q sleep 1.6 keyup q key F2", wait=1)
        shoot("close-up")


def ten_thousand() -> None:
    with playing("--units", "10000", "--quality", "medium"):
        hands("mousemove 560 300 click 4", wait=2)
        shoot("ten-thousand")


def word() -> None:
    with playing("parade", "--quality", "high"):
        hands("mousemove 60 50 click 1", wait=14)
        shoot("word")


def overlays() -> None:
    with playing("siege", "--quality", "medium"):
        hands("mousemove 60 57 click 1")
        hands("mousemove 60 120 click 1")
        for row in 0, 1, 4:
            hands(f"mousemove 24 {141 + 21 * row} click 1")
        hands("mousemove 700 420 click 4", wait=9)
        shoot("overlays")


if __name__ == "__main__":
    for scene in march, close_up, ten_thousand, word, overlays:
        if scene.__name__ in sys.argv or len(sys.argv) == 1:
            scene()
