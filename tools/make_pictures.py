"""Draws the built-in formation pictures into assets/pictures. Needs Pillow."""

import math
from pathlib import Path

from PIL import Image, ImageDraw

SIDE = 192
OVERSAMPLE = 4
GOLD, RED, STEEL, BLUE = "#f2c230", "#d8352c", "#e4e9f0", "#2f63d6"
Point = tuple[float, float]


class Canvas:
    """A transparent square with coordinates from 0 to 100."""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", (SIDE * OVERSAMPLE,) * 2)

    def shape(self, color: str | None, points: list[Point]) -> None:
        """Fills a polygon, or cuts it out if there is no colour."""
        scale = SIDE * OVERSAMPLE / 100
        ImageDraw.Draw(self.image).polygon([(x * scale, y * scale) for x, y in points], fill=color or (0, 0, 0, 0))

    def box(self, color: str | None, left: float, top: float, right: float, bottom: float) -> None:
        self.shape(color, [(left, top), (right, top), (right, bottom), (left, bottom)])

    def disc(self, color: str | None, x: float, y: float, radius: float) -> None:
        self.shape(color, [(x + dx - 50, y + dy - 50) for dx, dy in (turn((0, radius), a) for a in range(0, 360, 6))])


def turn(point: Point, degrees: float) -> Point:
    """Rotates an offset from the middle of the canvas, and returns where it lands."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return 50 + point[0] * cosine - point[1] * sine, 50 + point[0] * sine + point[1] * cosine


def crown(canvas: Canvas) -> None:
    canvas.shape(GOLD, [(18, 70), (8, 30), (32, 50), (50, 20), (68, 50), (92, 30), (82, 70)])
    for x, y in (8, 26), (50, 15), (92, 26):
        canvas.disc(RED, x, y, 7)
    canvas.box(BLUE, 17, 75, 83, 86)
    canvas.shape(None, [(50, 44), (58, 55), (50, 65), (42, 55)])


def swords(canvas: Canvas) -> None:
    parts: list[tuple[str, list[Point]]] = [
        (STEEL, [(0, -64), (6, -52), (6, 26), (-6, 26), (-6, -52)]),
        (RED, [(-4, 30), (4, 30), (4, 52), (-4, 52)]),
        (GOLD, [(-17, 26), (17, 26), (17, 34), (-17, 34)]),
        (GOLD, [(0, 48), (7, 55), (0, 62), (-7, 55)]),
    ]
    for degrees in 45, -45:
        for color, outline in parts:
            canvas.shape(color, [turn(point, degrees) for point in outline])


def castle(canvas: Canvas) -> None:
    canvas.box(STEEL, 8, 56, 92, 90)
    for left, top in (4, 40), (38, 26), (72, 40):
        canvas.box(STEEL, left, top, left + 24, 90)
        canvas.shape(RED, [(left - 3, top), (left + 12, top - 22), (left + 27, top)])
        canvas.box(None, left + 9, top + 8, left + 15, top + 20)
    canvas.box(None, 40, 74, 60, 91)
    canvas.disc(None, 50, 74, 10)


def sun(canvas: Canvas) -> None:
    for degrees in range(0, 360, 30):
        canvas.shape(RED, [turn(point, degrees) for point in [(-7, 31), (0, 50), (7, 31)]])
    canvas.disc(GOLD, 50, 50, 27)
    canvas.disc(None, 50, 53, 16)
    canvas.box(GOLD, 32, 34, 68, 56)
    for x in 40, 60:
        canvas.disc(None, x, 43, 5)


def heart(canvas: Canvas) -> None:
    for color, size in (RED, 3.0), (None, 1.7), (STEEL, 1.0):
        angles = [math.radians(degrees) for degrees in range(0, 360, 3)]
        heights = [13 * math.cos(a) - 5 * math.cos(2 * a) - 2 * math.cos(3 * a) - math.cos(4 * a) for a in angles]
        widths = [16 * math.sin(a) ** 3 for a in angles]
        canvas.shape(color, [(50 + size * x, 48 - size * (y + 1)) for x, y in zip(widths, heights, strict=True)])


def main() -> None:
    for draw in crown, swords, castle, sun, heart:
        canvas = Canvas()
        draw(canvas)
        path = Path(__file__).parent.parent / "assets/pictures" / f"{draw.__name__}.png"
        canvas.image.resize((SIDE, SIDE), Image.Resampling.NEAREST).save(path, optimize=True)


if __name__ == "__main__":
    main()
