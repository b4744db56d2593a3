import json
import re
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from ruamel.yaml import YAML

from herdlab import cli, scaffold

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


def test_a_new_project_starts_with_its_own_study(capsys):
    assert cli.main(["init", "my study"]) == 0
    message = capsys.readouterr().out
    assert "cd 'my study'" in message and "config/experiments/study.yaml" in message
    assert YAML().load(Path("my study/config/config.yaml"))["experiments"] == ["study"]
    assert Path("my study/config/experiments/study.yaml").is_file()


def pinned(text):
    lines = (line.partition("  #")[0] for line in text.splitlines() if line[0] != "#")
    return {pin.name: pin for pin in map(Requirement, lines)}


def test_a_new_project_pins_what_is_installed_and_keeps_the_users_pins():
    scaffold.init("new")
    pins = pinned(Path("new/requirements.lock").read_text())
    for name in "numba", "llvmlite", "snakemake", "kiwisolver":  # two of them only through others
        assert str(pins[name].specifier) == f"=={metadata.version(name)}"
    assert "herdlab" in pins and "pytest" not in pins
    Path("new/requirements.lock").write_text("mine")
    scaffold.init("new")
    assert Path("new/requirements.lock").read_text() == "mine"


@pytest.mark.parametrize(
    ("origin", "installer", "pin"),
    [
        ({"vcs_info": {"vcs": "git", "commit_id": "abc"}}, "pip", "herdlab @ git+file:///x@abc"),
        ({"dir_info": {}}, "pip", "herdlab @ file:///x"),
        ({"dir_info": {}}, "conda", "herdlab==7"),
    ],
)
def test_a_package_from_no_index_is_pinned_by_its_origin(origin, installer, pin, monkeypatch):
    folder = Path("site/herdlab-7.dist-info")
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text("Name: herdlab\nVersion: 7\n")
    (folder / "INSTALLER").write_text(installer + "\n")
    (folder / "direct_url.json").write_text(json.dumps({"url": "file:///x"} | origin))
    monkeypatch.syspath_prepend(folder.parent.resolve())
    assert pinned(scaffold.pins()) == {"herdlab": Requirement(pin)}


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
