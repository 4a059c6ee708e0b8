"""Times Tercio beside RVO2 on the same crowds, and optionally plots how both scale.

    cargo bench && python3 benches/rvo2.py [--simd avx2 avx512] [--plot docs/scaling.png]

The games are those that `cargo bench` leaves in target/tmp. A unit of theirs is set against one of 10,000 in the open.

The first run makes a virtual environment in target/ and compiles PyPI's pyrvo for this processor, which needs a
C++ compiler. Its ready-made wheel runs at under half the speed, and would flatter us.
"""

import argparse
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import Any

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).resolve().parent.parent / "target"))
TICKS, RADIUS, SPEED, SIGHT, NEIGHBORS, HORIZON = 90, 0.4, 4.0, 5.0, 10, 2.0
GAMES, GAME_SECONDS = ["battle", "melee", "hills", "workers"], 6
Point = tuple[float, float]


def enter_environment() -> None:
    """Starts this script again inside its own environment, unless that is where it runs."""
    home = TARGET / "rvo2-environment"
    if Path(sys.prefix).resolve() == home.resolve():
        return
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (home / "ready").exists():
        venv.create(home, with_pip=True)
        flags = {"CXXFLAGS": "-O3 -march=native -flto -fno-semantic-interposition", "LDFLAGS": "-flto"}
        packages = ["--no-cache-dir", "--no-binary", "pyrvo", "pyrvo==0.4.3", "matplotlib"]
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], env=os.environ | flags, check=True)
        (home / "ready").touch()
    sys.exit(subprocess.run([python, *sys.argv], check=False).returncode)


def crowd(count: int, gap: float) -> tuple[list[Point], list[Point]]:
    """Starts on a jittered lattice, and the same points shuffled as targets."""
    dice, across, slack = random.Random(1), math.isqrt(count - 1) + 1, (gap - 2 * RADIUS - 0.05) / 2

    def coordinate(index: int) -> float:
        return round(10 + index * gap + dice.uniform(-slack, slack), 3)

    starts = [(coordinate(i % across), coordinate(i // across)) for i in range(count)]
    return starts, dice.sample(starts, count)


def rvo2_ms(starts: list[Point], targets: list[Point]) -> float:
    """Only RVO2's own step is timed, not the Python that steers it."""
    import pyrvo

    simulator, spent = pyrvo.RVOSimulator(), 0.0
    simulator.set_time_step(1 / 30)
    for start in starts:
        simulator.add_agent(start, SIGHT, NEIGHBORS, HORIZON, HORIZON, RADIUS, SPEED)
    for tick in range(TICKS):
        for agent, (x, y) in enumerate(targets if tick % 6 == 0 else []):
            here = simulator.get_agent_position(agent)
            scale = SPEED / max(math.hypot(x - here.x, y - here.y), 1)
            simulator.set_agent_pref_velocity(agent, ((x - here.x) * scale, (y - here.y) * scale))
        began = time.perf_counter()
        simulator.do_step()
        spent += time.perf_counter() - began
    return spent * 1e3 / TICKS


def simulate(scenario: Path, threads: int, simd: str | None, *more: str) -> dict[str, Any]:
    command = [str(TARGET / "release/tercio"), "sim", str(scenario), "--json", "--threads", str(threads), *more]
    return dict(json.loads(subprocess.check_output(command + (["--simd", simd] if simd else []))))


def tercio_ms(starts: list[Point], targets: list[Point], threads: int, simd: str | None) -> tuple[float, float]:
    """The crowd stage and the whole tick."""
    side = int(max(map(max, starts))) + 10
    settings = f"neighbor_distance = {SIGHT}, max_neighbors = {NEIGHBORS}, time_horizon = {HORIZON}"
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "crowd.toml")
        scenario.write_text(
            f"version = 1\nseconds = {TICKS / 30}\nmap.size = [{side}, {side}]\navoidance = {{ {settings} }}\n"
            f"[[group]]\nname = 'all'\npositions = {json.dumps(starts)}\n"
            f"[[event]]\ntime = 0\naction = 'move'\ngroup = 'all'\ntargets = {json.dumps(targets)}\n"
        )
        run = simulate(scenario, threads, simd)
    return run["stage_ms"]["crowd"], run["tick_ms"]["mean"]


def compare_games(rounds: int, simd: str | None) -> None:
    saves = {name: TARGET / f"tmp/{name}.toml" for name in GAMES}
    if not all(save.exists() for save in saves.values()):
        print("Run `cargo bench` first to see the games too.")
        return
    units = crowd(10_000, 2.0)
    peer = math.inf
    runs: dict[str, list[tuple[float, int]]] = {name: [] for name in GAMES}
    for _ in range(rounds):
        peer = min(peer, rvo2_ms(*units) / 10_000)
        for name, save in saves.items():
            run = simulate(save, 1, simd, "--seconds", str(GAME_SECONDS))
            runs[name].append((run["tick_ms"]["mean"], run["units"]))
    print(f"\n{'game':10}{'units':>8}{'whole tick':>12}   times as fast for each unit")
    for name in GAMES:
        tick, count = min(runs[name])
        print(f"{name:10}{count:8}{tick:12.2f}{peer * count / tick:8.1f}x")


def plot(rows: dict[int, list[float]], path: Path) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(6.4, 3.8), layout="constrained")
    for column, label in enumerate(["RVO2's step, 1 thread", "Tercio's tick, 1 thread", "Tercio's tick, 2 threads"]):
        axes.loglog(list(rows), [row[column] for row in rows.values()], "o-", label=label)
    axes.axhline(1000 / 30, color="gray", linestyle=":", label="real time")
    axes.set(xlabel="moving units", ylabel="milliseconds")
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--plot", type=Path, help="also run 1,000 and 100,000 units, and draw the times here")
    parser.add_argument("--simd", nargs="+", default=[None], help="instruction sets to time; the first is drawn")
    parser.add_argument("--rounds", type=int, default=5, help="show the best of so many runs")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    path = arguments.plot
    enter_environment()
    cases = [("open", 10_000, 2.0), ("crush", 10_000, 1.2)]
    cases += [("open", 1000, 2.0), ("open", 100_000, 2.0)] if path else []
    rows: dict[int, list[float]] = {}
    print(f"{'milliseconds':24}{'RVO2':>8}{'crowd stage':>16}{'whole tick':>16}{'on 2 threads':>14}")
    for name, count, gap in cases:
        units = crowd(count, gap)
        peer = math.inf
        runs: dict[tuple[str | None, int], list[tuple[float, float]]] = {}
        # They take turns, so that each gets its share of a busy host's quiet spells.
        for _ in range(arguments.rounds):
            peer = min(peer, rvo2_ms(*units))
            for simd, threads in itertools.product(arguments.simd, (1, 2)):
                runs.setdefault((simd, threads), []).append(tercio_ms(*units, threads, simd))
        for simd in arguments.simd:
            stage, tick = min(runs[simd, 1])
            _, two = min(runs[simd, 2])
            ours = f"{stage:9.2f} {peer / stage:5.1f}x{tick:9.2f} {peer / tick:5.1f}x{two:14.2f}"
            print(f"{name:6}{count:>9} {simd or 'widest':8}{peer:8.2f}{ours}", flush=True)
            if name == "open":
                rows.setdefault(count, [peer, tick, two])
    compare_games(arguments.rounds, arguments.simd[0])
    if path:
        plot(dict(sorted(rows.items())), path)


if __name__ == "__main__":
    main()
