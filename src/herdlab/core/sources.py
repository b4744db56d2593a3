"""Which of herdlab's source files a piece of its code depends on."""

import ast
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def with_imports(*paths: Path) -> list[Path]:
    """The files, and all that they import from herdlab, directly or not."""
    found: set[Path] = set()
    pending = list(map(Path.resolve, paths))
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imported_files(path.read_bytes())
    return sorted(found, key=str)


@cache
def _imported_files(source: bytes) -> list[Path]:
    modules = []
    statements: list[ast.AST] = [ast.parse(source)]
    for node in statements:
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            submodules = (alias.name for alias in node.names if alias.name.islower())
            modules += [node.module, *(f"{node.module}.{name}" for name in submodules)]
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            statements += getattr(node, block, [])
    own = (module for module in modules if module.startswith(f"{PACKAGE.name}."))
    files = (PACKAGE.parent / f"{module.replace('.', '/')}.py" for module in own)
    return list(filter(Path.is_file, files))
