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
    pending = [(path, path.parent) for path in map(Path.resolve, paths)]
    while pending:
        path, home = pending.pop()
        if path not in found:
            found.add(path)
            source = path.read_bytes()
            imported = _from_herdlab(source, path)
            if not _is_herdlabs(path):
                imported = [*imported, *_from_beside(source, path, home)]
            pending += [(file, home) for file in imported]
    return sorted(found, key=str)


@cache
def _is_herdlabs(path: Path) -> bool:
    return path.is_relative_to(PACKAGE)


@cache
def _from_herdlab(source: bytes, path: Path) -> list[Path]:
    files = []
    for level, module in _imported_modules(source, path):
        if module == PACKAGE.name and not _is_herdlabs(path):
            files += _named_components(source)
        elif module.startswith(f"{PACKAGE.name}.") and not level:
            files.append(PACKAGE.parent / f"{module.replace('.', '/')}.py")
    return list(filter(Path.is_file, files))


def _from_beside(source: bytes, path: Path, home: Path) -> Iterator[Path]:
    for level, module in _imported_modules(source, path):
        stem, parts = path.parents[level - 1] if level else home, module.split(".")
        if parts[0] == PACKAGE.name and not level:
            continue
        for part in parts:
            stem /= part
            yield from filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"])


def _named_components(source: bytes) -> list[Path]:
    """A user's file that imports herdlab may reach `herd`, and any component that it quotes."""
    words = set(re.findall(rb"""["'](\w+)["']""", source.lower()))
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
