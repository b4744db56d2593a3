"""NUMBA_DISABLE_JIT=1 runs a user's code as Python, and herdlab's compiled."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import herdlab
from herdlab import manual

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RING, THRESHOLD = f"{EXAMPLES}/ring.py:Ring", f"{EXAMPLES}/threshold.py:Threshold"


def debug(*arguments, **environment):
    command = [sys.executable, "-m", "herdlab", "run", *arguments, "--budget", "700", "--json"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_run_is_the_compiled_one_even_if_nothing_is_cached(tmp_path):
    ran = debug(RING, THRESHOLD, "--mask", "--record", "kept", HERDLAB_CACHE=str(tmp_path))
    assert ran.returncode == 0, ran.stderr
    result = herdlab.optimize(
        herdlab.problem(RING), THRESHOLD, budget=700, mask=True, record="kept"
    )
    assert json.loads(ran.stdout)["trace"] == result.trace.tolist()
    kept = json.loads(ran.stdout)["records"]["kept"]
    assert kept == result.records["kept"].tolist() and kept[0] == 0 < kept[-1] < 1


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("ring.py", "x[(i + 1) % len(x)]", "x[i + 1]"),
        ("threshold.py", "kept[step] =", "kept[step + 1] ="),
    ],
)
def test_an_index_past_the_end_is_shown_at_its_line(tmp_path, file, right, wrong):
    (tmp_path / file).write_text((EXAMPLES / file).read_text().replace(right, wrong))
    names = [name.replace(str(EXAMPLES / file), str(tmp_path / file)) for name in (RING, THRESHOLD)]
    ran = debug(*names)
    assert ran.returncode == 1
    assert wrong in ran.stderr and "IndexError: index 200 is out of bounds" in ran.stderr


def test_methods_without_the_mark_give_the_same_run(tmp_path):
    source = (EXAMPLES / "ring.py").read_text()
    (tmp_path / "plain.py").write_text(source.replace("    @herdlab.kernel\n", ""))
    plain, compiled = (
        herdlab.optimize(herdlab.problem(name, n=20), "local_search", budget=300)
        for name in (f"{tmp_path}/plain.py:Ring", RING)
    )
    assert plain.trace.tolist() == compiled.trace.tolist()


def test_list_shows_a_users_class(tmp_path):
    assert "Probe `kept`" in manual.plain([THRESHOLD])
    (tmp_path / "mine.py").write_text(
        "import pathlib, typing, pydantic, herdlab\n"
        "class Mine(herdlab.Problem):\n"
        "    data: pathlib.Path = pathlib.Path('d.csv')\n"
        "    sizes: list[int] = pydantic.Field(default_factory=lambda: [2])\n"
        "    order: typing.Literal[1, 2]\n"
        "def score(x): ...\n"
        "LIMIT = 3\n"
    )
    words = " ".join(manual.plain([f"{tmp_path}/mine.py:Mine"]).split())
    assert "data = d.csv sizes = [2] order = required (1, 2)" in words
    assert "maximize = required" in manual.plain([f"{tmp_path}/mine.py:score"])
    with pytest.raises(ValueError, match="LIMIT is no function"):
        manual.plain([f"{tmp_path}/mine.py:LIMIT"])
