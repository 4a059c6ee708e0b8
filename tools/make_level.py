"""Builds the level of the `day_and_night` example into assets/models/hamlet.glb. Needs only Python."""

import math
from pathlib import Path

from rig import Glb, linear

Point = tuple[float, float, float]
GRASS, STONE, PLASTER, ROOF, PINE, TRUNK = "5f8746", "b0a898", "eadfc4", "b0543a", "38683e", "60442e"
HALF_SIDE, QUAD = 36, 2

positions: list[Point] = []
colors: list[Point] = []


def face(color: str, *corners: Point) -> None:
    """The corners run anticlockwise, seen from outside."""
    for index in range(2, len(corners)):
        positions.extend((corners[0], corners[index - 1], corners[index]))
        colors.extend([linear(color)] * 3)


def height(x: float, z: float) -> float:
    """A knoll in the north-east."""
    return 4 * math.exp(-((x - 19) ** 2 + (z + 17) ** 2) / 130)


def ground() -> None:
    for x in range(-HALF_SIDE, HALF_SIDE, QUAD):
        for z in range(-HALF_SIDE, HALF_SIDE, QUAD):
            corners = (x, z), (x, z + QUAD), (x + QUAD, z + QUAD), (x + QUAD, z)
            face(GRASS, *[(east, height(east, south), south) for east, south in corners])


def block(color: str, low: Point, size: Point, inset: tuple[float, float] = (0, 0)) -> None:
    """A box from the middle of its bottom, whose top is smaller by the inset."""

    def ring(y: float, half_x: float, half_z: float) -> list[Point]:
        return [(low[0] + x * half_x, y, low[2] + z * half_z) for x, z in ((-1, -1), (-1, 1), (1, 1), (1, -1))]

    bottom = ring(low[1], size[0] / 2, size[2] / 2)
    top = ring(low[1] + size[1], size[0] / 2 - inset[0], size[2] / 2 - inset[1])
    for side in range(4):
        face(color, bottom[side], bottom[(side + 1) % 4], top[(side + 1) % 4], top[side])
    face(color, *top)


def hamlet() -> None:
    ground()
    for x, z, width, depth in (-16, -14, 8, 5), (-4, -20, 6, 5), (-24, -4, 5, 7):
        block(PLASTER, (x, 0, z), (width, 3, depth))
        block(ROOF, (x, 3, z), (width + 0.8, 2.2, depth + 0.8), (width / 4, depth / 2 + 0.35))
    # A wall with an arch, which stays open when the level is baked.
    block(STONE, (-14, 0, 4), (20, 2.4, 1.2))
    block(STONE, (11, 0, 4), (14, 2.4, 1.2))
    for x in -4, 4:
        block(STONE, (x, 0, 4), (1.6, 4, 1.8))
    block(STONE, (0, 4, 4), (9.6, 0.9, 1.8))
    for x, z in (26, 10), (30, 2), (-28, 16), (-22, 22), (24, 22), (8, -28), (-30, -22):
        block(TRUNK, (x, height(x, z) - 0.2, z), (0.7, 2.6, 0.7))
        block(PINE, (x, height(x, z) + 2.3, z), (3.6, 5, 3.6), (1.75, 1.75))


if __name__ == "__main__":
    hamlet()
    glb = Glb()
    attributes = {"POSITION": glb.add(positions), "COLOR_0": glb.add(colors)}
    glb.write(
        Path(__file__).parent.parent / "assets/models/hamlet.glb",
        asset={"version": "2.0", "generator": "Tercio's tools/make_level.py"},
        scene=0,
        scenes=[{"nodes": [0]}],
        nodes=[{"name": "hamlet", "mesh": 0}],
        meshes=[{"primitives": [{"attributes": attributes, "material": 0}]}],
        materials=[{"pbrMetallicRoughness": {"metallicFactor": 0}}],
    )
