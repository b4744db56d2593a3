"""The layers of docs/architecture.md."""

import ast

import pytest

from herdlab.core.sources import PACKAGE

LAYERS = [
    ["cli"],
    ["manual", "scaffold"],
    ["analysis"],
    ["experiments"],
    ["ask_tell"],
    ["run"],
    ["running"],
    ["confirmation"],
    ["calling", "settings", "result"],
    ["catalog"],
    ["algorithms", "problems", "transforms"],
    ["formats"],
    ["core"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


@pytest.mark.parametrize("part", [path.stem for path in sorted(PACKAGE.glob("[!_]*"))])
def test_imports_run_down_the_layers(part):
    for file in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for imported in parts_imported_by(file):
            assert imported == part or DEPTH[imported] > DEPTH[part], (file, imported)


def parts_imported_by(file):
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("herdlab.")}
