"""The layers of docs/architecture.md."""

import re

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
        source = file.read_text(encoding="utf-8")
        for module, names in re.findall(r"from herdlab(?:\.(\w+)\S*)? import (.*)", source):
            for imported in [module] if module else names.split(", "):
                assert imported == part or DEPTH[imported] > DEPTH[part], (file, imported)
