"""Which source files a piece of code depends on."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def with_imports(*paths: Path) -> list[Path]:
    """The files, and all that they import from herdlab or from beside themselves."""
    found: set[Path] = set()
    pending = [(path.resolve(), path.resolve().parent) for path in paths]
    while pending:
        path, home = pending.pop()
        if path not in found:
            found.add(path)
            pending += [(imported, home) for imported in _imported_files(path, home)]
    return sorted(found)


def _imported_files(path: Path, home: Path) -> Iterator[Path]:
    for level, module in _imported_modules(path.read_bytes(), path):
        parts = module.split(".")
        if module == PACKAGE.name and not path.is_relative_to(PACKAGE):
            candidates = _named_components(path)
        elif parts[0] == PACKAGE.name and not level:
            candidates = [PACKAGE.parent.joinpath(*parts).with_suffix(".py")]
        elif path.is_relative_to(PACKAGE):
            continue
        else:
            root = path.parents[level - 1] if level else home
            stems = [root.joinpath(*parts[: end + 1]) for end in range(len(parts))]
            candidates = [stem.with_suffix(".py") for stem in stems]
            candidates += [stem / "__init__.py" for stem in stems]
        yield from filter(Path.is_file, candidates)


def _named_components(path: Path) -> list[Path]:
    """A user's file that imports herdlab may reach `herd`, and any component that it quotes."""
    source = path.read_bytes().lower()
    words = set(re.findall(rb"""["'](\w+)["']""", source))
    files = [*PACKAGE.glob("problems/*.py"), *PACKAGE.glob("algorithms/*.py")]
    named = [file for file in files if file.stem.encode() in words and file.stem != "__init__"]
    return named + [PACKAGE / "algorithms/parts/herding.py"] * bool(re.search(rb"\bherd\b", source))


@cache
def _imported_modules(source: bytes, path: Path) -> list[tuple[int, str]]:
    modules = []
    statements: list[ast.AST] = [ast.parse(source, path)]
    for node in statements:
        if isinstance(node, ast.Import):
            modules += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            modules += [(node.level, node.module)] if node.module else []
            names = (alias.name for alias in node.names if alias.name.islower())
            modules += [(node.level, prefix + name) for name in names]  # it may be a submodule
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            statements += getattr(node, block, [])
    return modules
