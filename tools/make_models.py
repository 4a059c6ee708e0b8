"""Builds the soldiers, the townsperson, the cart, the boat and the hawk into assets/models. Needs only Python."""

import math
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rig import TEAM, Model, Move, Pose, Ring

SKIN, STEEL, LEATHER, CLOTH, WOOD, GOLD = "f0b890", "d4dae2", "5a3c28", "ece0c4", "96683c", "f0c030"
DARK, STRAW, HORSE = "302824", "e0c068", "8a5634"
HIP, KNEE, ANKLE = 0.76, 0.42, 0.08
SIDES = {"left": 1, "right": -1}
CLOSE, NEAR, FAR, SPECK = [0], [1], [2], [3]


class Gait(NamedTuple):
    seconds: float
    speed: float
    stance: float  # The share of a cycle that a foot is on the ground.
    lift: float
    crouch: float


WALK, RUN = Gait(0.9, 1.4, 0.55, 0.12, 0.08), Gait(0.62, 4.0, 0.34, 0.3, 0.11)


def step(gait: Gait, phase: float, bob: float) -> tuple[Move, Move]:
    """A knee and its foot. On the ground the foot moves back at exactly the gait's speed."""
    phase, travel = phase % 1, gait.speed * gait.seconds * gait.stance
    swing = (phase - gait.stance) / (1 - gait.stance)
    z = travel * (0.5 - phase / gait.stance if swing < 0 else -0.5 * math.cos(math.pi * swing))
    y = gait.lift * math.sin(math.pi * max(swing, 0))
    drop = HIP + bob - ANKLE - y
    reach = math.hypot(drop, z)
    bend = math.sqrt(max((HIP - KNEE) ** 2 - (reach / 2) ** 2, 0)) / reach
    knee = Move((0, (y + bob) / 2 + bend * z, z / 2 + bend * drop), pitch=-math.atan2(z, drop))
    return knee, Move((0, y, z), pitch=y * 2)


def legs(model: Model, name: str, x: float, z: float, colors: tuple[str, str], width: float) -> None:
    for side, sign in SIDES.items():
        knee, foot = f"{name} {side} knee", f"{name} {side} foot"
        model.joints |= {knee: ("root", (sign * x, KNEE, z)), foot: ("root", (sign * x, ANKLE, z))}
        hip = Ring("hips", (sign * x, HIP + 0.06, z), width * 1.3, width * 1.4)
        middle = Ring(knee, (sign * x, KNEE, z), width, width)
        sole = Ring(foot, (sign * x, 0, z + 0.04), width, width * 1.8)
        model.loft(CLOSE, colors[0], 4, [middle, hip])
        model.loft(CLOSE, colors[1], 4, [sole, Ring(foot, (sign * x, 0.13, z), width * 0.85, width), middle])
        model.loft(NEAR, colors[1], 3, [sole._replace(depth=width), hip])
        model.loft(FAR, colors[1], 3, [sole._replace(width=0), hip])


def stack(joint: str, x: float, z: float, *layers: tuple[float, float, float]) -> list[Ring]:
    """Rings above one point, as height, width and depth."""
    return [Ring(joint, (x, y, z), width, depth) for y, width, depth in layers]


def person(name: str, trousers: str, arm_swing: float) -> Model:
    model = Model(name)
    model.joints |= {"hips": ("root", (0, HIP, 0)), "chest": ("hips", (0, 0.9, 0)), "head": ("chest", (0, 1.32, 0))}
    legs(model, "leg", 0.12, 0, (trousers, LEATHER), 0.15)
    for side, sign in SIDES.items():
        model.joints[side] = ("chest", (sign * 0.3, 1.24, 0))
        wrist, shoulder = (
            Ring(side, (sign * 0.35, 0.92, 0.1), 0.11, 0.11),
            Ring(side, (sign * 0.28, 1.3, 0), 0.17, 0.19),
        )
        model.loft(CLOSE + NEAR, TEAM, 3, [wrist, shoulder])
        model.loft(CLOSE, SKIN, 4, stack(side, sign * 0.35, 0.13, (0.82, 0.1, 0.11), (0.93, 0.12, 0.13)))
        model.loft(CLOSE, DARK, 4, stack("head", sign * 0.06, 0.135, (1.46, 0.035, 0.03), (1.51, 0.035, 0.03)))
    model.loft(CLOSE, SKIN, 6, stack("head", 0, 0, (1.3, 0.17, 0.17), (1.38, 0.26, 0.25), (1.58, 0.27, 0.26)))
    model.loft(NEAR, SKIN, 4, stack("head", 0, 0, (1.3, 0.22, 0.22), (1.56, 0.26, 0.26)))
    model.loft(FAR, TEAM, 4, stack("chest", 0, 0, (0.6, 0.5, 0.38), (1.36, 0.62, 0.4)))
    model.loft(SPECK, TEAM, 3, stack("root", 0, 0, (0, 0, 0), (1.5, 0.6, 0.6)))
    model.clips = [("Idle", 3.0, stand), ("Walk", WALK.seconds, partial(stride, WALK, arm_swing))]
    model.clips.append(("Run", RUN.seconds, partial(stride, RUN, arm_swing)))
    return model


def stand(phase: float) -> Pose:
    breath, sway = math.sin(2 * math.tau * phase), math.sin(math.tau * phase)
    return {
        "hips": Move((0.02 * sway, -0.012 + 0.012 * breath, 0)),
        "chest": Move(pitch=0.025 * breath, yaw=0.1 * sway),
        "head": Move(yaw=0.45 * math.sin(math.tau * phase + 1)),
        "left": Move(pitch=0.06 * breath),
    }


def stride(gait: Gait, arm_swing: float, phase: float) -> Pose:
    swing, effort = math.cos(math.tau * phase), gait.speed / RUN.speed
    bob = -gait.crouch + (0.04 - 0.1 * effort**2) * math.cos(2 * math.tau * (phase - gait.stance / 2))
    pose = {
        "hips": Move((0, bob, 0)),
        "chest": Move(pitch=0.2 * effort, yaw=0.14 * swing),
        "head": Move(pitch=-0.15 * effort, yaw=-0.14 * swing),
        "left": Move(pitch=(0.3 + 0.3 * effort) * swing),
        "right": Move(pitch=-arm_swing * swing),
    }
    for side, offset in ("left", 0.0), ("right", 0.5):
        pose[f"leg {side} knee"], pose[f"leg {side} foot"] = step(gait, phase + offset, bob)
    return pose


def soldier() -> Model:
    """A pikeman with a morion, a tabard and a round shield."""
    model = person("soldier", CLOTH, arm_swing=0.08)
    tabard = stack("hips", 0, 0, (0.62, 0.5, 0.38)) + stack("chest", 0, 0, (0.92, 0.38, 0.28), (1.22, 0.5, 0.34))
    model.loft(CLOSE, TEAM, 6, tabard + stack("chest", 0, 0, (1.33, 0.3, 0.22)))
    model.loft(NEAR, TEAM, 4, [tabard[0], *stack("chest", 0, 0, (1.32, 0.48, 0.32))])
    model.loft(CLOSE, LEATHER, 6, stack("chest", 0, 0, (0.87, 0.42, 0.32), (0.95, 0.42, 0.32)))
    model.loft(CLOSE, STEEL, 4, stack("chest", 0, 0.12, (0.97, 0.2, 0.12), (1.15, 0.3, 0.18), (1.27, 0.24, 0.1)))
    brim = stack("head", 0, 0, (1.53, 0.38, 0.48))
    model.loft(CLOSE, STEEL, 6, brim + stack("head", 0, 0, (1.58, 0.28, 0.3), (1.71, 0.22, 0.24), (1.77, 0, 0)))
    model.loft(NEAR + FAR, STEEL, 4, stack("head", 0, 0, (1.5, 0.34, 0.38), (1.78, 0, 0)))
    model.loft(CLOSE, TEAM, 4, stack("head", 0, -0.03, (1.68, 0.04, 0.26), (1.86, 0.06, 0.34)))
    shield = [Ring("left", (x, 0.98, 0.08), size, size) for x, size in ((0.41, 0.5), (0.44, 0.5), (0.47, 0.36))]
    model.loft(CLOSE, CLOTH, 8, shield[:2], "x")
    model.loft(CLOSE, TEAM, 8, [shield[1]._replace(width=0.42, depth=0.42), shield[2]], "x")
    model.loft(
        CLOSE, GOLD, 4, [Ring("left", (x, 0.98, 0.08), size, size) for x, size in ((0.47, 0.14), (0.54, 0))], "x"
    )
    model.loft(NEAR, CLOTH, 5, [shield[0], Ring("left", (0.5, 0.98, 0.08), 0, 0)], "x")
    model.loft(CLOSE + NEAR, WOOD, 3, stack("right", -0.36, 0.16, (0.3, 0.03, 0.03), (2.3, 0.03, 0.03)))
    model.loft(FAR, CLOTH, 3, stack("right", -0.36, 0.16, (0.8, 0.06, 0.06), (2.6, 0, 0)))
    model.loft(CLOSE + NEAR, STEEL, 3, stack("right", -0.36, 0.16, (2.26, 0, 0), (2.36, 0.08, 0.04), (2.64, 0, 0)))
    model.clips += [("Attack", 1.0, thrust), ("Death", 0.9, fall), ("Cheer", 1.2, cheer)]
    return model


def ease(phase: float, start: float, end: float) -> float:
    """From 0 to 1 between two phases, smoothly."""
    share = min(max((phase - start) / (end - start), 0), 1)
    return share * share * (3 - 2 * share)


def thrust(phase: float) -> Pose:
    """The weapon is levelled throughout, so that one blow runs into the next."""
    lunge = ease(phase, 0, 0.15) - ease(phase, 0.2, 0.7)
    return {
        "hips": Move((0, -0.06, 0.14 * lunge)),
        "chest": Move(pitch=0.1 + 0.2 * lunge, yaw=0.25 * lunge),
        "head": Move(pitch=-0.1, yaw=-0.25 * lunge),
        "right": Move((0, 0.05, 0.3 + 0.35 * lunge), pitch=1.4 - 0.2 * lunge, yaw=-0.2 * lunge),
        "left": Move(yaw=-0.7),
        "leg left knee": Move((0, -0.03, 0.2)),
        "leg left foot": Move((0, 0, 0.2)),
    }


def cheer(phase: float) -> Pose:
    """Both arms go up, twice."""
    pump = abs(math.sin(math.tau * phase))
    return {
        "root": Move((0, 0.12 * pump, 0)),
        "head": Move(pitch=-0.3),
        "left": Move(roll=2.2 + 0.4 * pump),
        "right": Move((0, 0.35 + 0.25 * pump, 0), roll=-0.25),
    }


def fall(phase: float) -> Pose:
    down = ease(phase, 0.1, 0.85)
    return {
        "root": Move((0, 0.16 * down, 0.5 * down), pitch=-math.pi / 2 * down),
        "chest": Move(pitch=0.4 * math.sin(math.pi * phase)),
        "head": Move(yaw=0.6 * down),
        "left": Move(roll=1.1 * down),
        "right": Move((0, 0, -0.15 * down), roll=-0.5 * down),
    }


def musketeer() -> Model:
    """A broad hat with a plume, a bandolier and a matchlock."""
    model = person("musketeer", LEATHER, arm_swing=0.08)
    coat = stack("hips", 0, 0, (0.58, 0.48, 0.38)) + stack("chest", 0, 0, (0.95, 0.36, 0.27), (1.32, 0.46, 0.28))
    model.loft(CLOSE, TEAM, 6, coat)
    model.loft(NEAR, TEAM, 4, coat[::2])
    belt = [Ring("chest", (-0.17, 0.92, 0), 0.09, 0.33), Ring("chest", (0.16, 1.33, 0), 0.09, 0.31)]
    model.loft(CLOSE, CLOTH, 4, belt)
    model.loft(CLOSE, DARK, 7, stack("head", 0, 0, (1.54, 0.56, 0.56), (1.59, 0.27, 0.27), (1.75, 0.22, 0.22)))
    model.loft(NEAR + FAR, DARK, 4, stack("head", 0, 0, (1.5, 0.46, 0.46), (1.74, 0, 0)))
    model.loft(CLOSE, CLOTH, 3, [Ring("head", (0.12, 1.62, 0), 0.07, 0.1), Ring("head", (0.2, 1.92, -0.2), 0.03, 0.16)])
    model.loft(CLOSE + NEAR, WOOD, 4, stack("right", -0.35, 0.16, (0.7, 0.06, 0.13), (1.3, 0.05, 0.05)))
    model.loft(CLOSE + NEAR + FAR, DARK, 3, stack("right", -0.35, 0.16, (1.25, 0.045, 0.045), (2.05, 0.04, 0.04)))

    def fire(phase: float) -> Pose:
        kick, aim = ease(phase, 0, 0.05) - ease(phase, 0.08, 0.4), 1 - ease(phase, 0.6, 1)
        return {
            "chest": Move(pitch=-0.2 * kick, yaw=-0.2 * aim),
            "right": Move((0.18 * aim, 0.25 * aim, (0.45 - 0.15 * kick) * aim), pitch=1.55 * aim, yaw=0.2 * aim),
            "left": Move(pitch=-1.2 * aim, yaw=-0.6 * aim),
        }

    model.clips += [("Attack", 1.4, fire), ("Death", 0.9, fall)]
    return model


def rider() -> Model:
    """A cuirassier with a lance, on a horse with a saddlecloth."""
    model, every, seen = Model("rider"), range(4), CLOSE + NEAR + FAR
    model.joints |= {"hips": ("root", (0, HIP, 0)), "neck": ("hips", (0, 1.15, 0.5)), "chest": ("hips", (0, 1.3, 0))}
    model.joints["right"] = ("chest", (-0.28, 1.75, 0))
    legs(model, "fore", 0.16, 0.45, (HORSE, DARK), 0.12)
    legs(model, "hind", 0.16, -0.5, (HORSE, DARK), 0.13)
    barrel = (-0.75, 0.34), (-0.5, 0.54), (0.62, 0.5)
    model.loft(every, HORSE, 6, [Ring("hips", (0, 1.02, z), size, size) for z, size in barrel], "z")
    model.loft(seen, HORSE, 4, [Ring("hips", (0, 1.05, 0.5), 0.26, 0.4), Ring("neck", (0, 1.68, 0.78), 0.18, 0.22)])
    muzzle = [Ring("neck", (0, 1.6, 0.7), 0.26, 0.2), Ring("neck", (0, 1.4, 1.16), 0.15, 0.14)]
    model.loft(seen, HORSE, 4, muzzle, "z")
    model.loft(CLOSE, DARK, 4, [Ring("hips", (0, 1.25, 0.34), 0.06, 0.12), Ring("neck", (0, 1.8, 0.68), 0.06, 0.16)])
    model.loft(
        CLOSE + NEAR, DARK, 3, [Ring("hips", (0, 0.6, -0.98), 0.05, 0.05), Ring("hips", (0, 1.15, -0.76), 0.14, 0.14)]
    )
    model.loft(every, TEAM, 4, stack("hips", 0, -0.1, (0.82, 0.64, 0.8), (1.31, 0.56, 0.74)))
    model.loft(every, TEAM, 5, stack("chest", 0, 0, (1.3, 0.36, 0.3), (1.8, 0.52, 0.32), (1.87, 0.2, 0.2)))
    model.loft(CLOSE, STEEL, 4, stack("chest", 0, 0.11, (1.42, 0.24, 0.14), (1.76, 0.34, 0.16)))
    model.loft(CLOSE + NEAR, SKIN, 5, stack("chest", 0, 0, (1.85, 0.2, 0.2), (2.05, 0.25, 0.25)))
    model.loft(seen, STEEL, 5, stack("chest", 0, 0, (2.02, 0.32, 0.36), (2.16, 0.24, 0.26), (2.26, 0, 0)))
    for sign in SIDES.values():
        model.loft(CLOSE + NEAR, LEATHER, 4, stack("hips", sign * 0.34, 0.1, (0.72, 0.11, 0.2), (1.34, 0.13, 0.18)))
    model.loft(
        CLOSE, TEAM, 3, [Ring("right", (-0.36, 1.45, 0.14), 0.11, 0.11), Ring("right", (-0.28, 1.8, 0), 0.16, 0.16)]
    )
    model.loft(seen, CLOTH, 3, stack("right", -0.38, 0.16, (1.1, 0.05, 0.05), (3.1, 0.02, 0.02)))

    def ride(gait: Gait, offsets: tuple[float, ...], phase: float) -> Pose:
        rock = math.sin(math.tau * phase) * gait.lift
        pose = {"hips": Move((0, -gait.crouch, 0), pitch=0.25 * rock), "neck": Move(pitch=0.2 - 0.5 * rock)}
        for leg, offset in zip(("fore left", "fore right", "hind left", "hind right"), offsets, strict=True):
            pose[f"{leg} knee"], pose[f"{leg} foot"] = step(gait, phase + offset, -gait.crouch)
        return pose | {"chest": Move(pitch=gait.lift - 0.3 * rock), "right": Move(pitch=2 * gait.lift)}

    def strike(phase: float) -> Pose:
        lunge = ease(phase, 0, 0.15) - ease(phase, 0.2, 0.7)
        return {
            "neck": Move(pitch=-0.35 * lunge),
            "chest": Move(pitch=0.15 + 0.3 * lunge),
            "right": Move((0, 0, 0.3 + 0.3 * lunge), pitch=1.65 - 0.2 * lunge),
        }

    def keel_over(phase: float) -> Pose:
        down = ease(phase, 0.15, 0.9)
        return {"root": Move((0.7 * down, 0.28 * down, 0), roll=math.pi / 2 * down), "neck": Move(pitch=0.7 * down)}

    walk, gallop = Gait(1.0, 1.6, 0.55, 0.12, 0.1), Gait(0.5, 7.0, 0.24, 0.3, 0.12)
    model.clips = [
        ("Idle", 4.0, lambda phase: {"neck": Move(pitch=0.15 + 0.2 * math.sin(math.tau * phase))}),
        ("Walk", walk.seconds, partial(ride, walk, (0, 0.5, 0.75, 0.25))),
        ("Run", gallop.seconds, partial(ride, gallop, (0, 0.12, 0.5, 0.62))),
        ("Attack", 1.0, strike),
        ("Death", 1.1, keel_over),
    ]
    return model


def townsperson() -> Model:
    """A smock, an apron and a straw hat."""
    model = person("townsperson", "786858", arm_swing=0.4)
    smock = stack("hips", 0, 0, (0.48, 0.5, 0.44)) + stack("chest", 0, 0, (1.0, 0.36, 0.28), (1.32, 0.42, 0.26))
    model.loft(CLOSE, TEAM, 6, smock)
    model.loft(NEAR, TEAM, 4, smock[::2])
    model.loft(CLOSE, CLOTH, 4, [Ring("hips", (0, 0.54, 0.23), 0.3, 0.04), Ring("chest", (0, 1.0, 0.16), 0.22, 0.04)])
    model.loft(CLOSE, STRAW, 7, stack("head", 0, 0, (1.54, 0.5, 0.5), (1.6, 0.27, 0.27), (1.72, 0.2, 0.2)))
    model.loft(NEAR + FAR, STRAW, 4, stack("head", 0, 0, (1.5, 0.42, 0.42), (1.72, 0, 0)))
    model.clips.append(("Cheer", 1.2, cheer))
    return model


def cart() -> Model:
    """A pony and a covered two-wheeled cart. The wheels turn once in each cycle."""
    model, every, wheel = Model("cart"), range(4), 0.4
    model.joints |= {
        "hips": ("root", (0, HIP, 0.5)),
        "head": ("hips", (0, 1.1, 0.85)),
        "axle": ("root", (0, wheel, -0.6)),
    }
    legs(model, "fore", 0.13, 0.85, (HORSE, DARK), 0.11)
    legs(model, "hind", 0.13, 0.25, (HORSE, DARK), 0.11)
    model.loft(
        every, HORSE, 6, [Ring("hips", (0, 0.98, z), s, s) for z, s in ((0.08, 0.3), (0.3, 0.46), (1.0, 0.42))], "z"
    )
    model.loft(every, HORSE, 4, [Ring("hips", (0, 1.0, 0.88), 0.24, 0.34), Ring("head", (0, 1.6, 1.08), 0.17, 0.2)])
    model.loft(
        every, HORSE, 4, [Ring("head", (0, 1.52, 1.02), 0.24, 0.19), Ring("head", (0, 1.36, 1.42), 0.14, 0.13)], "z"
    )
    model.loft(CLOSE, DARK, 4, [Ring("hips", (0, 1.18, 0.74), 0.06, 0.12), Ring("head", (0, 1.72, 1.0), 0.06, 0.16)])
    model.loft(every, WOOD, 4, stack("root", 0, -0.6, (0.5, 1.1, 1.1), (0.9, 1.26, 1.2)))
    model.loft(every, TEAM, 8, [Ring("root", (0, 1.18, z), 1.2, 1.2) for z in (-1.14, -0.1)], "z")
    for sign in SIDES.values():
        model.loft(CLOSE + NEAR, WOOD, 4, [Ring("root", (sign * 0.3, 0.86, z), 0.06, 0.06) for z in (-0.1, 0.9)], "z")
        for color, sides, width, depth, half in (
            (LEATHER, 12, 1.94, 1.94, 0.04),
            (STRAW, 4, 0.2, 1.7, 0.06),
            (STRAW, 4, 1.7, 0.2, 0.06),
        ):
            rim = [Ring("axle", (sign * 0.7 + x, wheel, -0.6), width * wheel, depth * wheel) for x in (-half, half)]
            model.loft(every, color, sides, rim, "x")

    def pull(gait: Gait, phase: float) -> Pose:
        bob = -0.06 + 0.02 * math.cos(2 * math.tau * phase)
        pose = {"hips": Move((0, bob, 0)), "head": Move(pitch=3 * bob + 0.25), "axle": Move(pitch=math.tau * phase)}
        for leg, offset in ("fore left", 0.0), ("fore right", 0.5), ("hind left", 0.5), ("hind right", 0.0):
            pose[f"{leg} knee"], pose[f"{leg} foot"] = step(gait, phase + offset, bob)
        return pose

    trot = Gait(0.8, math.tau * wheel / 0.8, 0.3, 0.2, 0)
    model.clips = [("Idle", 4.0, lambda phase: {"head": Move(pitch=0.2 * math.sin(math.tau * phase))})]
    model.clips.append(("Walk", trot.seconds, partial(pull, trot)))
    return model


def boat() -> Model:
    """An open boat with a square sail. It rocks at rest, and is rowed under way."""
    model, every = Model("boat"), range(4)
    model.joints |= {"hull": ("root", (0, 0, 0))}
    ribs = (-1.5, 0.5, 0.5, 0.3), (-0.9, 1.15, 0.7, 0.15), (0.6, 1.2, 0.7, 0.15), (1.7, 0.1, 0.3, 0.5)
    model.loft(every, WOOD, 4, [Ring("hull", (0, y, z), height, width) for z, width, height, y in ribs], "z")
    model.loft(every, LEATHER, 4, stack("hull", 0, -0.15, (0.45, 0.9, 1.6), (0.52, 0.9, 1.6)))
    model.loft(CLOSE + NEAR + FAR, WOOD, 4, stack("hull", 0, 0.1, (0.5, 0.09, 0.09), (3.0, 0.06, 0.06)))
    sail = [
        Ring("hull", (0, y, z), width, 0.05) for y, z, width in ((1.1, 0.2, 1.8), (1.9, 0.5, 1.7), (2.7, 0.18, 1.3))
    ]
    model.loft(every, TEAM, 4, sail)
    for side, sign in SIDES.items():
        model.joints[side] = ("hull", (sign * 0.55, 0.55, -0.5))
        oar = [Ring(side, (sign * x, y, -0.5), size, 0.05) for x, y, size in ((0.3, 0.7, 0.05), (1.5, 0.05, 0.2))]
        model.loft(CLOSE + NEAR, STRAW, 4, oar[::sign], "x")

    def row(stroke: float, phase: float) -> Pose:
        swing = math.sin(math.tau * phase)
        pose = {side: Move(yaw=sign * stroke * swing) for side, sign in SIDES.items()}
        return pose | {"hull": Move((0, 0.03 * math.cos(math.tau * phase), 0), pitch=0.03 * swing)}

    model.clips = [("Idle", 4.0, partial(row, 0.04)), ("Walk", 1.6, partial(row, 0.5))]
    return model


def hawk() -> Model:
    """A bird of prey. It beats its wings whether it hovers or flies on."""
    model, every = Model("hawk"), range(4)
    model.joints |= {"body": ("root", (0, 0.4, 0))}
    body = (-0.5, 0.1), (-0.1, 0.3), (0.25, 0.26), (0.4, 0.18)
    model.loft(every, TEAM, 5, [Ring("body", (0, 0.4, z), size, size) for z, size in body], "z")
    model.loft(
        every, CLOTH, 5, [Ring("body", (0, 0.43, z), size, size) for z, size in ((0.38, 0.2), (0.56, 0.14))], "z"
    )
    model.loft(
        CLOSE + NEAR, GOLD, 3, [Ring("body", (0, 0.42, z), size, size) for z, size in ((0.55, 0.08), (0.7, 0))], "z"
    )
    model.loft(
        every, CLOTH, 4, [Ring("body", (0, 0.4, z), 0.03, width) for z, width in ((-0.9, 0.45), (-0.45, 0.1))], "z"
    )
    for side, sign in SIDES.items():
        elbow, tip = f"{side} elbow", f"{side} tip"
        model.joints |= {elbow: ("body", (sign * 0.6, 0.4, 0)), tip: ("body", (sign * 1.25, 0.4, 0))}
        spans = ("body", 0.08, 0.0, 0.5), (elbow, 0.6, 0.08, 0.55), (tip, 1.25, -0.15, 0.2)
        wing = [Ring(joint, (sign * x, 0.44, z), chord, 0.04) for joint, x, z, chord in spans]
        model.loft(every, TEAM, 4, wing[::sign], "x")

    def beat(height: float, phase: float) -> Pose:
        pose = {"body": Move((0, -0.1 * height * math.sin(math.tau * phase), 0))}
        for side in SIDES:
            pose[f"{side} elbow"] = Move((0, 0.4 * height * math.sin(math.tau * phase), 0))
            pose[f"{side} tip"] = Move((0, height * math.sin(math.tau * phase - 0.6), 0))
        return pose

    model.clips = [("Idle", 0.8, partial(beat, 0.55)), ("Walk", 1.0, partial(beat, 0.4))]
    return model


if __name__ == "__main__":
    for built in soldier(), musketeer(), rider(), townsperson(), cart(), boat(), hawk():
        built.write(Path(__file__).parent.parent / "assets/models" / f"{built.name}.glb")
