"""Checks what Cargo cannot see: that no two modules or folders of a crate import each other.

A name that a module only re-exports counts as its defining module's. Tests and comments do not count.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

ROOT = Path(__file__).resolve().parent.parent
SOURCES = [ROOT / "src", ROOT / "src/bin/tercio", *sorted(ROOT.glob("crates/*/src"))]
NOT_CODE = re.compile(r"//.*|(?<=pub\()in [\w:]+")
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")


def read_modules(source: Path) -> dict[Module, str]:
    modules = {}
    for file in sorted(source.rglob("*.rs")):
        parts = file.relative_to(source).with_suffix("").parts
        if not {"bin", "tests"} & set(parts):
            code = file.read_text(encoding="utf-8").split("#[cfg(test)]\nmod tests {")[0]
            modules[parts[:-1] if parts[-1] in ("lib", "main", "mod") else parts] = NOT_CODE.sub("", code)
    return modules


def leaves(tree: str) -> Iterator[Module]:
    """The paths of a `use` tree."""
    tree = re.sub(r"\s+", "", re.sub(r" as \w+", "", tree))
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        flat = ",".join(group[1] + item for item in group[2].split(",") if item)
        tree = tree[: group.start()] + flat + tree[group.end() :]
    for path in tree.split(","):
        yield tuple(part for part in path.split("::") if part != "self")


class Crate:
    def __init__(self, source: Path) -> None:
        self.code = read_modules(source)
        self.imports = {
            module: {path[-1]: path for _, tree in USE.findall(code) for path in leaves(tree)}
            for module, code in self.code.items()
        }

    def resolve(self, module: Module, path: Module) -> Module | None:
        """The module that defines what `path` names inside `module`, or None if another crate does."""
        for index, part in enumerate(path):
            imported = self.imports.get(module, {}).get(part)
            if part == "crate":
                module = ()
            elif part == "super":
                module = module[:-1]
            elif (*module, part) in self.code:
                module = (*module, part)
            elif imported and imported[0] != part:
                return self.resolve(module, imported + path[index + 1 :])
            else:
                return module if index else None
        return module

    def uses(self, module: Module) -> set[Module]:
        code = self.code[module]
        paths = [path for public, tree in USE.findall(code) if not public for path in leaves(tree)]
        body = USE.sub("", code)
        paths += [tuple(path.split("::")) for path in re.findall(r"(?<![\w:])\w+(?:::\w+)+", body)]
        paths += [path for name, path in self.imports[module].items() if re.search(rf"\b{re.escape(name)}\b", body)]
        found = (self.resolve(module, path) for path in paths)
        return {other for other in found if other and other != module}


def circle(graph: dict[Module, set[Module]]) -> str | None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return " <- ".join("::".join(module) for module in error.args[1])
    return None


def faults(crate: Crate) -> Iterator[str]:
    graph = {module: crate.uses(module) for module in crate.code if module}
    # Folders must not import each other either, so the graph is also checked with each depth folded up.
    for depth in range(1, max(map(len, graph), default=0) + 1):
        folded: dict[Module, set[Module]] = {}
        for module, used in graph.items():
            folded.setdefault(module[:depth], set()).update({other[:depth] for other in used} - {module[:depth]})
        if found := circle(folded):
            yield f"these import each other: {found}"


if __name__ == "__main__":
    sys.exit("\n".join(sorted({fault for source in SOURCES for fault in faults(Crate(source))})) or None)
