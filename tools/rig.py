"""A small kit for low-poly rigged models: lofted parts, joints, clips, and a GLB writer."""

import json
import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

KEYS = 24
LEVELS = 4
TEAM = "team"
Vector = tuple[float, float, float]


class Ring(NamedTuple):
    """A cross-section of a part, bound to one joint. With no width it is a point."""

    joint: str
    centre: Vector
    width: float
    depth: float


class Move(NamedTuple):
    """A joint's shift from its rest position, and its turn in radians about z, then x, then y."""

    shift: Vector = (0, 0, 0)
    pitch: float = 0
    yaw: float = 0
    roll: float = 0


Pose = dict[str, Move]


@dataclass
class Surface:
    positions: list[Vector] = field(default_factory=list)
    colors: list[Vector] = field(default_factory=list)
    joints: list[int] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)


def linear(color: str) -> Vector:
    red, green, blue = (((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in bytes.fromhex(color))
    return red, green, blue


class Model:
    """Faces +z, with y up, in metres."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.joints: dict[str, tuple[str | None, Vector]] = {"root": (None, (0, 0, 0))}
        self.surfaces: dict[tuple[int, bool], Surface] = {}
        self.clips: list[tuple[str, float, Callable[[float], Pose]]] = []

    def loft(self, levels: Sequence[int], color: str, sides: int, rings: Sequence[Ring], axis: str = "y") -> None:
        """Skins rings that rise along an axis, at some levels of detail. The colour `team` is left to the game."""
        for level in levels:
            surface = self.surfaces.setdefault((level, color == TEAM), Surface())
            loops = []
            for joint, (x, y, z), width, depth in rings:
                first = len(surface.positions)
                for side in range(sides if width else 1):
                    angle, reach = math.tau * (side + 0.5) / sides, 0.5 / math.cos(math.pi / sides)
                    u, v = math.sin(angle) * width * reach, math.cos(angle) * depth * reach
                    offset = {"y": (u, 0.0, v), "x": (0.0, v, u), "z": (v, u, 0.0)}[axis]
                    surface.positions.append((x + offset[0], y + offset[1], z + offset[2]))
                    surface.colors.append(linear("ffffff" if color == TEAM else color))
                    surface.joints.append(list(self.joints).index(joint))
                loops.append([first + (side if width else 0) for side in range(sides)])
            faces = [(loops[-1][0], loops[-1][i], loops[-1][i + 1]) for i in range(1, sides - 1)]
            if axis != "y":
                faces += [(loops[0][0], loops[0][i + 1], loops[0][i]) for i in range(1, sides - 1)]
            for low, high in zip(loops, loops[1:], strict=False):
                for i in range(sides):
                    faces += [(low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1])]
            surface.indices += [index for face in faces if len(set(face)) == 3 for index in face]

    def write(self, path: Path) -> None:
        """The scene holds the full mesh. The simpler ones are named `_LOD1` and so on."""
        glb = Glb()
        names = list(self.joints)
        nodes: list[dict[str, Any]] = [{"name": name, "translation": self.offset(name)} for name in names]
        for index, (parent, _) in enumerate(self.joints.values()):
            if parent:
                nodes[names.index(parent)].setdefault("children", []).append(index)
        unbind = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1] for _, (x, y, z) in self.joints.values()]
        meshes = []
        for level in range(LEVELS):
            parts = [self.primitive(glb, part, team) for (at, team), part in self.surfaces.items() if at == level]
            meshes.append({"primitives": parts})
            nodes.append({"name": self.name + (f"_LOD{level}" if level else ""), "mesh": level, "skin": 0})
        matte = {"metallicFactor": 0}
        glb.write(
            path,
            asset={"version": "2.0", "generator": "Tercio's tools/make_models.py"},
            scene=0,
            scenes=[{"nodes": [0, len(names)]}],
            nodes=nodes,
            meshes=meshes,
            materials=[{"name": name, "pbrMetallicRoughness": matte} for name in ("painted", TEAM)],
            skins=[{"joints": list(range(len(names))), "inverseBindMatrices": glb.add(unbind)}],
            animations=[self.animation(glb, *clip) for clip in self.clips],
        )

    def offset(self, joint: str) -> list[float]:
        parent, position = self.joints[joint]
        return [own - base for own, base in zip(position, self.joints[parent or "root"][1], strict=True)]

    def primitive(self, glb: "Glb", part: Surface, team: bool) -> dict[str, Any]:
        attributes = {
            "POSITION": glb.add(part.positions),
            "COLOR_0": glb.add(part.colors),
            "JOINTS_0": glb.add([(joint, 0, 0, 0) for joint in part.joints], "H"),
            "WEIGHTS_0": glb.add([(1, 0, 0, 0)] * len(part.joints)),
        }
        return {"attributes": attributes, "indices": glb.add([(i,) for i in part.indices], "H"), "material": int(team)}

    def animation(self, glb: "Glb", name: str, seconds: float, pose: Callable[[float], Pose]) -> dict[str, Any]:
        times = glb.add([(seconds * key / KEYS,) for key in range(KEYS + 1)])
        samplers: list[dict[str, Any]] = []
        channels = []
        for node, joint in enumerate(self.joints):
            moves = [pose(key / KEYS).get(joint, Move()) for key in range(KEYS + 1)]
            shifts = [[a + b for a, b in zip(self.offset(joint), move.shift, strict=True)] for move in moves]
            for path, values in ("translation", shifts), ("rotation", [quaternion(move) for move in moves]):
                channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                samplers.append({"input": times, "output": glb.add(values)})
        return {"name": name, "samplers": samplers, "channels": channels}


def quaternion(move: Move) -> list[float]:
    sx, cx, sy, cy = (f(angle / 2) for angle in (move.pitch, move.yaw) for f in (math.sin, math.cos))
    x, y, z, w = cy * sx, sy * cx, -sy * sx, cy * cx
    sz, cz = math.sin(move.roll / 2), math.cos(move.roll / 2)
    return [x * cz + y * sz, y * cz - x * sz, z * cz + w * sz, w * cz - z * sz]


class Glb:
    def __init__(self) -> None:
        self.binary = b""
        self.views: list[dict[str, int]] = []
        self.accessors: list[dict[str, Any]] = []

    def add(self, rows: Sequence[Sequence[float]], code: str = "f") -> int:
        """Stores rows of floats (`f`) or 16-bit integers (`H`), and returns their accessor."""
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        columns = list(zip(*struct.iter_unpack(f"<{len(rows[0])}{code}", data), strict=True))
        self.accessors.append(
            {
                "bufferView": len(self.views),
                "componentType": {"f": 5126, "H": 5123}[code],
                "count": len(rows),
                "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(columns)],
                "min": [min(column) for column in columns],
                "max": [max(column) for column in columns],
            }
        )
        self.views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + b"\0" * (-len(data) % 4)
        return len(self.accessors) - 1

    def write(self, path: Path, **document: object) -> None:
        document |= {"accessors": self.accessors, "bufferViews": self.views}
        text = json.dumps(document | {"buffers": [{"byteLength": len(self.binary)}]}, separators=(",", ":")).encode()
        chunks = [(text + b" " * (-len(text) % 4), b"JSON"), (self.binary, b"BIN\0")]
        body = b"".join(struct.pack("<I", len(data)) + kind + data for data, kind in chunks)
        path.write_bytes(b"glTF" + struct.pack("<II", 2, len(body) + 12) + body)
