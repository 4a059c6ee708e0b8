"""Plays the page in headless Chromium, as a person would, and learns what has happened from the game's own saves."""

import base64
import tomllib
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, ConsoleMessage

Point = tuple[float, float]
Save = dict[str, Any]

WAIT_FRAMES = "async (count) => { while (count--) await new Promise(requestAnimationFrame); }"
READ_STORAGE = """async () => {
    const answer = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await answer(indexedDB.open("tercio"));
    const table = database.transaction("files").objectStore("files");
    const [paths, files] = await Promise.all([answer(table.getAllKeys()), answer(table.getAll())]);
    database.close();
    return Object.fromEntries(paths.map((path, index) => [path, new TextDecoder().decode(files[index].bytes)]));
}"""
FORGET = """async (paths) => {
    const answer = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await answer(indexedDB.open("tercio"));
    const table = database.transaction("files", "readwrite").objectStore("files");
    await Promise.all(paths.map((path) => answer(table.delete(path))));
    database.close();
}"""
DROP = """([name, base64]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    return !document.querySelector("canvas").dispatchEvent(drop);
}"""
PATIENCE_MILLISECONDS = 300_000


class Player:
    def __init__(self, context: BrowserContext, address: str, screenshots: Path) -> None:
        self.page = context.new_page()
        self.address = address
        self.screenshots = screenshots
        self.errors: list[str] = []
        self.page.set_default_timeout(PATIENCE_MILLISECONDS)
        self.page.on("console", self.hear)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def hear(self, message: ConsoleMessage) -> None:
        # Bevy logs its errors as plain messages, and WebGL as warnings.
        if message.type == "error" or "ERROR" in message.text or "INVALID_" in message.text:
            self.errors.append(message.text)

    def visit(self, query: str = "") -> None:
        self.page.goto(self.address + query)
        self.page.wait_for_selector("#cover[hidden], #again:not([hidden])", state="attached")
        self.wait(5)

    def wait(self, frames: int = 3) -> None:
        self.page.evaluate(WAIT_FRAMES, frames)

    def shoot(self, name: str) -> bytes:
        return self.page.screenshot(path=self.screenshots / f"{name}.png")

    def press(self, key: str) -> None:
        self.page.keyboard.press(key)
        self.wait()

    def click(self, at: Point, is_right: bool = False) -> None:
        self.page.mouse.move(*at)
        self.wait(2)
        self.page.mouse.click(*at, button="right" if is_right else "left")
        self.wait()

    def drag(self, start: Point, end: Point) -> None:
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.wait()

    def touch(self, *poses: list[Point]) -> None:
        """Puts some fingers down, moves them from pose to pose, and lifts them."""
        screen = self.page.context.new_cdp_session(self.page)
        kinds = ["touchStart", *["touchMove"] * (len(poses) - 1), "touchEnd"]
        for kind, pose in zip(kinds, [*poses, []], strict=True):
            fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(pose)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
            self.wait(2)
        self.wait()

    def drop(self, file: Path) -> None:
        is_taken = self.page.evaluate(DROP, [file.name, base64.b64encode(file.read_bytes()).decode()])
        assert is_taken, "the browser would have opened the file itself"
        self.wait(8)

    def choose(self, button: Point, file: Path) -> None:
        with self.page.expect_file_chooser() as chooser:
            self.click(button)
        chooser.value.set_files(file)
        self.wait(8)

    def stored(self) -> dict[str, str]:
        files: dict[str, str] = self.page.evaluate(READ_STORAGE)
        return files

    def forget_saves(self) -> None:
        """They are gone from the list at the next visit."""
        self.page.evaluate(FORGET, [path for path in self.stored() if path.startswith("saves/")])

    def save(self) -> Save:
        before = self.stored()
        self.press("Control+s")
        (text,) = (text for path, text in self.stored().items() if path not in before and path.count("/") == 1)
        return tomllib.loads(text)

    def save_after(self, seconds: float) -> Save:
        """Lets the game's own clock run for so long, however slow the frames are."""
        last_tick = self.save()["saved"]["tick"] + 30 * seconds
        for _ in range(100):
            self.page.wait_for_timeout(2000)
            if (save := self.save())["saved"]["tick"] >= last_tick:
                return save
        raise AssertionError("the game's clock has stopped")
