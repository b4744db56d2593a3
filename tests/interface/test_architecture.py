"""The layers of docs/architecture.md, and the other rules on what may import what."""

import ast
import re
from collections import Counter
from functools import cache

import pytest

import herdlab
from herdlab.core.sources import PACKAGE, _checksum_and_imports

LAYERS = [
    ["cli"],
    ["manual", "scaffold"],
    ["analysis"],
    ["experiments"],
    ["ask_tell"],
    ["run"],
    ["running"],
    ["confirmation"],
    ["calling", "checking", "result"],
    ["catalog"],
    ["algorithms", "problems", "transforms"],
    ["formats", "settings", "users"],
    ["core"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
FILES = [file for file in sorted(PACKAGE.rglob("*.py")) if "starter" not in file.parts]
# The modules of numba that its manual tells users and extension writers to import.
PUBLIC_NUMBA = re.compile(r"numba(\.(extending|types|core\.(event|cgutils)))?(\.[A-Za-z]\w*)?")
PRIVATE_NUMBA = re.compile(r"numba\.(core|np|cpython|misc|parfors)")


@cache
def names_used(source):
    """The dotted names that the code imports, and those that it reaches by attributes."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import"
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Attribute) and first_name(node) in ("herdlab", "numba"):
            names.add(ast.unparse(node))
    return names


def first_name(node):
    return first_name(node.value) if isinstance(node, ast.Attribute) else getattr(node, "id", None)


def upward_imports(part, source):
    ours = [name.split(".")[1] for name in names_used(source) if name.startswith("herdlab.")]
    parts = {herdlab._HOMES.get(name, name).split(".")[0] for name in ours}
    return {other for other in parts - {part} if DEPTH[other] <= DEPTH[part]}


def private_numba(source):
    names = {name for name in names_used(source) if name.startswith("numba.")}
    return {n for n in names if not PUBLIC_NUMBA.fullmatch(n) or PRIVATE_NUMBA.fullmatch(n)}


@pytest.mark.parametrize(
    "part", sorted({path.stem for path in PACKAGE.glob("[!_]*")} - {"starter"})
)
def test_imports_run_down_the_layers(part):
    for file in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        assert not upward_imports(part, file.read_bytes()), file


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("import herdlab.run", {"run"}),
        ("import os, herdlab.calling.pool as pool", {"calling"}),
        ("from herdlab import catalog", {"catalog"}),
        ("from herdlab import optimize", {"run"}),
        ("def f():\n    from herdlab.algorithms.ga import Ga", {"algorithms"}),
        ("import herdlab\nherdlab.search", {"ask_tell"}),
        ("import herdlab.core.kernel\nfrom herdlab.problems import nk", set()),
    ],
)
def test_every_form_of_upward_import_is_found(source, found):
    assert upward_imports("problems", source) == found


def test_numbas_private_modules_are_used_in_one_place():
    users = {file.parent.name for file in FILES if private_numba(file.read_bytes())}
    assert users == {"numba_internals"}


@pytest.mark.parametrize(
    "source",
    [
        "from numba.core.registry import cpu_target",
        "from numba.core import entrypoints",
        "from numba import _helperlib",
        "import numba.np.arrayobj",
        "import numba\nnumba.core.config.OPT",
    ],
)
def test_every_form_of_private_import_is_found(source):
    assert private_numba(source)


def test_the_core_names_no_file_of_the_layers_above():
    above = {file.name for file in FILES} - {file.name for file in PACKAGE.glob("core/**/*.py")}
    folders = [name for name in DEPTH if name != "core"]
    words = [*map(re.escape, above), *(rf"herdlab\.{name}|{name}/" for name in folders)]
    pattern = re.compile(rf"\b({'|'.join(words)}|ioh\b|[sS]nakemake)")
    for file in PACKAGE.glob("core/**/*.py"):
        assert not pattern.findall(file.read_text()), file


def test_no_two_classes_share_a_name():
    names = [name for file in FILES for name in re.findall(r"^class (\w+)", file.read_text(), re.M)]
    assert [name for name, count in Counter(names).items() if count > 1] == []


def test_every_built_in_kernel_states_whether_it_allocates():
    assert not [file for file in FILES if re.search(r"^ *@kernel$", file.read_text(), re.MULTILINE)]


def test_the_quick_search_for_imports_misses_none_that_a_parser_finds():
    for file in FILES:
        names = [name.split(".") for name in names_used(file.read_bytes())]
        modules = [name[:end] for name in names if name[0] == "herdlab" for end in (None, -1)]
        files = {
            PACKAGE.parent.joinpath(*module).with_suffix(".py") for module in modules if module
        }
        assert files & set(FILES) <= set(_checksum_and_imports(file.read_bytes())[1]), file
