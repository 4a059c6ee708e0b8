"""Serves the page on the loopback address, plays it, and checks the result of each step.

usage: python3 tools/check_page.py SITE SCREENSHOTS [VISIT...]
"""

import functools
import math
import os
import shutil
import sys
import tempfile
import threading
import tomllib
from collections.abc import Callable
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote

from page_player import Player, Point, Save
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent
MAX_BYTES = 12_000_000
SUBFOLDER = "some/path"
# Where things are in a window of 1280 by 720. Those of the list of games are for one save in it.
BOX_ROUND_THE_ARMY = (400, 295), (890, 455)
WEST_MEADOW = (420, 520)
WORD_FIELD = (120, 134)
MODEL_BUTTON = (172, 156)
OPEN_A_FILE = (455, 346)
FIRST_SAVE = (470, 430)
DOWNLOAD = (519, 457)
ARMY = 984
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null;"
WATCH_THE_BROWSER = """window.unhindered = [];
for (const kind of ["contextmenu", "wheel", "keydown"]) {
    addEventListener(kind, (event) => event.defaultPrevented || unhindered.push(kind));
}"""
WATCH_PROGRESS = """window.shares = new Set();
new MutationObserver(() => shares.add(document.querySelector("progress")?.position))
    .observe(document, { attributes: true, subtree: true });"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def count(runs: list[Any]) -> int:
    """Of unit numbers, as a save lists them: 7, "0-9" or [0, 9]."""
    ends = (run if isinstance(run, list) else str(run).split("-") for run in runs)
    return sum(int(run[-1]) - int(run[0]) + 1 for run in ends)


def middle(save: Save) -> Point:
    """That of the first group."""
    places = save["group"][0]["positions"]
    return sum(place[0] for place in places) / len(places), sum(place[1] for place in places) / len(places)


def pictured(save: Save) -> int:
    """How many units are ordered into a picture or a word."""
    return sum(count(order["units"]) for order in save["setup"] if order.get("formation") == "image")


def play_and_come_back(player: Player) -> None:
    player.page.add_init_script(WATCH_THE_BROWSER + WATCH_PROGRESS)
    player.visit()
    assert player.page.evaluate("[...shares].some((share) => share > 0 && share < 1)"), "no progress was shown"
    player.drag(*BOX_ROUND_THE_ARMY)
    player.shoot("selected")
    before = player.save()
    assert count(before["window"]["selection"]) == ARMY, before["window"]["selection"]

    player.click(WEST_MEADOW, is_right=True)
    marched = player.save_after(5)
    player.shoot("marching")
    assert middle(marched)[0] < middle(before)[0] - 5, "the army has not marched west"
    player.page.mouse.wheel(0, 100)
    player.wait()
    assert player.page.evaluate("unhindered") == [], "the browser would have acted too"

    player.click(WORD_FIELD)
    player.page.keyboard.type("Ada")
    player.press("Enter")
    assert pictured(player.save_after(25)) == ARMY
    player.shoot("word")

    player.press("F2")
    player.forget_saves()
    saved = player.save()
    player.visit()
    player.press("Control+o")
    player.shoot("games")
    with player.page.expect_download() as download:
        player.click(DOWNLOAD)
    assert tomllib.loads(download.value.path().read_text(encoding="utf-8")) == saved
    player.click(FIRST_SAVE)
    player.shoot("opened")
    opened = player.save()
    assert opened["saved"]["tick"] >= saved["saved"]["tick"] and pictured(opened) == ARMY
    assert math.dist(middle(opened), middle(saved)) < 2


def bring_files(player: Player) -> None:
    player.visit()
    player.drag(*BOX_ROUND_THE_ARMY)
    player.choose(MODEL_BUTTON, ROOT / "assets/models/rider.glb")
    player.drop(ROOT / "assets/pictures/heart.png")
    dressed = player.save()
    player.shoot("dropped")
    assert pictured(dressed) == ARMY
    ((model, _),) = dressed["window"]["models"]
    assert "rider.glb" in model["path"]

    with player.page.expect_download() as download:
        player.press("F12")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")

    player.press("Control+o")
    player.choose(OPEN_A_FILE, ROOT / "tests/saved/harbour-5.toml")
    player.shoot("from-a-desktop")
    desktops = tomllib.loads((ROOT / "tests/saved/harbour-5.toml").read_text(encoding="utf-8"))
    opened = player.save()
    assert opened["saved"]["tick"] >= desktops["saved"]["tick"]
    assert [group["name"] for group in opened["group"]] == [group["name"] for group in desktops["group"]]


def follow_links(player: Player) -> None:
    markup = "<img src=x>"
    player.visit(f"?word={quote(markup)}")
    assert pictured(player.save_after(8)) > 0
    player.shoot("link")
    player.visit(f"?demo={quote(markup)}")
    assert markup in player.page.inner_text("#status") and player.page.locator("img").count() == 0

    player.page.set_viewport_size({"width": 640, "height": 360})
    player.visit("?demo=battle&quality=high")
    player.wait(10)
    player.shoot("battle")
    assert player.save()["name"] == "battle"

    player.page.add_init_script(NO_WEBGL)
    player.visit()
    player.shoot("no-webgl")
    assert "needs WebGL2" in player.page.inner_text("#status")


def use_fingers(player: Player) -> None:
    player.visit()
    size = player.page.evaluate("[game.clientWidth, game.clientHeight, game.width / game.clientWidth]")
    assert size == [800, 400, 2], size
    player.touch([(260, 150)], [(400, 200)], [(560, 260)])
    before = player.save()
    assert count(before["window"]["selection"]) >= ARMY, before["window"]["selection"]
    player.touch([(580, 270)])
    assert middle(player.save_after(4))[0] > middle(before)[0] + 3, "the army has not marched east"
    player.touch([(400, 200), (460, 200)], [(400, 160), (520, 160)], [(400, 120), (580, 120)])
    player.shoot("fingers")
    old, new = before["window"]["camera"], player.save()["window"]["camera"]
    assert new["distance"] < 0.6 * old["distance"] and math.dist(new["focus"], old["focus"]) > 3, (old, new)


DESKTOP: dict[str, Any] = {"viewport": {"width": 1280, "height": 720}}
PHONE: dict[str, Any] = {"viewport": {"width": 800, "height": 400}, "device_scale_factor": 2, "has_touch": True}
VISITS: list[tuple[Callable[[Player], None], dict[str, Any]]] = [
    (play_and_come_back, DESKTOP),
    (bring_files, DESKTOP),
    (follow_links, DESKTOP),
    (use_fingers, PHONE),
]


def play(address: str, screenshots: Path, names: list[str]) -> None:
    with sync_playwright() as playwright:
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        for visit, device in VISITS:
            if names and visit.__name__ not in names:
                continue
            # An emulated density alone does not change how many pixels a canvas is given.
            density = f"--force-device-scale-factor={device.get('device_scale_factor', 1)}"
            flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", density]
            with playwright.chromium.launch(executable_path=program, args=flags) as browser:
                player = Player(browser.new_context(**device), address, screenshots)
                visit(player)
                assert not player.errors, player.errors
            print("passed", visit.__name__, flush=True)


def main(site: Path, screenshots: Path, names: list[str]) -> None:
    size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
    assert size <= MAX_BYTES, f"the page takes {size} bytes"
    screenshots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(site, Path(folder, SUBFOLDER))
        with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            play(f"http://127.0.0.1:{server.server_port}/{SUBFOLDER}/", screenshots, names)
    print(f"The page takes {size} bytes, and its screenshots are in {screenshots}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
