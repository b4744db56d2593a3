import re
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from herdlab import scaffold

CHECKOUT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))


def test_init_writes_the_workflow_and_can_be_repeated():
    files = scaffold.init("new")
    for name in ["Snakefile", "config/experiments/table1.yaml", "profiles/slurm/config.yaml"]:
        assert Path("new", name).read_bytes() == (CHECKOUT / name).read_bytes()
    assert scaffold.init("new") == files


def test_init_writes_nothing_beside_a_file_that_it_would_overwrite():
    Path("config").mkdir()
    Path("config/config.yaml").write_text("mine")
    with pytest.raises(ValueError, match=r"config\.yaml already exists"):
        scaffold.init(".")
    assert Path("config/config.yaml").read_text() == "mine"
    assert not Path("Snakefile").exists()


def test_the_wheel_carries_what_init_writes():
    wheel = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert {*wheel["only-include"], *wheel["force-include"]} == {
        "src/herdlab",
        "src/herdlab_user",
        *scaffold.CONTENTS,
    }


def test_the_lock_pins_every_dependency_and_the_conda_environment_agrees():
    lines = (CHECKOUT / "requirements.lock").read_text().splitlines()
    pins = dict(line.split(" ;")[0].split("==") for line in lines if not line.startswith("#"))
    project = PYPROJECT["project"]
    for group in [project["dependencies"], *project["optional-dependencies"].values()]:
        names = {re.match(r"[\w.-]+", requirement)[0].replace(".", "-") for requirement in group}
        assert names - {"herdlab"} <= set(pins)
    _python, *conda, _pip, _ = YAML().load(CHECKOUT / "environment.yml")["dependencies"]
    assert conda == [f"{name}={pins[name]}" for name in ["llvmlite", "numba", "numpy", "scipy"]]
