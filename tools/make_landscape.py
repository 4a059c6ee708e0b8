"""Draws the heights of the default demo's valley into assets/pictures. Needs Pillow."""

import math
from pathlib import Path

from PIL import Image

WIDTH, DEPTH = 220, 200  # Metres. The picture has a pixel for each corner of a cell.
HIGHEST = 40  # Metres at white.
WATER_LEVEL = 4
FORT, FORD_X = (110, 42), 62


def ease(share: float) -> float:
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)


def river_y(x: float) -> float:
    return 104 + 7 * math.sin((x - 110) / 27) + 2.5 * math.sin((x - 110) / 11)


def mound(x: float, y: float, centre: tuple[float, float], top: float, foot: float) -> float:
    """1 within `top` metres of the centre, falling to 0 at `foot`."""
    return ease((foot - math.dist((x, y), centre)) / (foot - top))


def height(x: float, y: float) -> float:
    ripple = math.sin(x / 13 + 2 * math.sin(y / 23)) * math.cos(y / 17 + math.sin(x / 19))
    crag = math.sin(x / 3.1 + 2 * math.sin(y / 4.3)) * math.cos(y / 3.7 + math.sin(x / 2.9))
    # The fort's hill is a cliff all round, but for a ramp on the side of the river.
    ramp = ease((20 - abs(x - FORT[0])) / 9) * (y > FORT[1])
    fort = mound(x, y, FORT, 27, 36 + 2 * crag * (1 - ramp) + 16 * ramp)
    hills = 19 * mound(x, y, (14, 34), 3, 33 + 2 * crag) + 24 * mound(x, y, (208, 24), 5, 38 + 2.5 * crag)
    hills += 7 * mound(x, y, (186, 160), 4, 36) + 5 * mound(x, y, (26, 172), 2, 30)
    land = WATER_LEVEL + 1.3 + 0.7 * ripple * (1 - fort) + 7 * fort + hills
    bed = WATER_LEVEL - 2.4 + 2.1 * ease((16 - abs(x - FORD_X)) / 6)
    return bed + (land - bed) * ease((abs(y - river_y(x)) - 2) / 9.5)


if __name__ == "__main__":
    picture = Image.new("I;16", (WIDTH + 1, DEPTH + 1))
    # Steps of a centimetre are smooth enough, and pack to half the size.
    picture.putdata([round(height(x, y) / HIGHEST * 4095) * 16 for y in range(DEPTH + 1) for x in range(WIDTH + 1)])
    picture.save(Path(__file__).parent.parent / "assets/pictures/valley.png", optimize=True)
