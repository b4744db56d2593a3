"""The manual's generated page is current, and its examples run as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import herdlab
from herdlab import manual, scaffold

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_parameter_reference_is_current():
    assert (ROOT / "docs/parameters.md").read_text("utf-8") == manual.markdown()


def test_the_tutorial_shows_the_example_files():
    files = {path.read_text("utf-8") for path in (ROOT / "examples").glob("*.*")}
    assert {*blocks("docs/tutorial.md", "python"), *blocks("docs/tutorial.md", "yaml")} == files


def test_the_tutorials_commands_lead_to_a_report(tmp_path, warm_python):
    scaffold.init(tmp_path)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = f'snakemake() {{ "{warm_python}" -m snakemake "$@"; }}\n'
    script += "".join(blocks("docs/tutorial.md", "sh"))
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=os.environ | path, check=True)
    assert "Swaps (most=4)" in (tmp_path / "results/mine/index.html").read_text("utf-8")

    runs = herdlab.load(tmp_path / "results/mine").runs.set_index(["algorithm", "problem", "seed"])
    alone = herdlab.optimize(
        herdlab.problem("labs", n=50),
        f"{ROOT}/examples/swaps.py:Swaps",
        budget=20_000,
        seed=7,
        most=4,
    )
    assert runs.value["Swaps (most=4)", "LABS", 7] == alone.value > 3


def test_a_wrapped_optimiser_is_held_to_the_budget():
    problem = herdlab.problem("sphere", n=4)
    result = herdlab.optimize(problem, f"{ROOT}/examples/cma_es.py:CmaEs", budget=501)
    assert result.evaluations == 501
    assert result.value < 1e-3


def test_the_wrapped_cma_es_takes_a_box_of_mixed_scales():
    low, high = [0, -1e4, 1], [1e-6, 1e4, 2]
    problem = herdlab.problem(
        lambda x: (((x - [3e-7, 7e3, 1.2]) / [1e-6, 1e4, 1]) ** 2).sum(),
        n=3,
        bounds=(low, high),
        maximize=False,
    )
    assert herdlab.optimize(problem, f"{ROOT}/examples/cma_es.py:CmaEs", budget=500).value < 1e-6


def test_the_python_examples_run():
    names = {}
    for code in blocks("README.md", "python") + blocks("docs/python.md", "python"):
        exec(code, names)
    assert names["result"].evaluations > 0


def test_the_examples_for_slow_functions_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, results = {"__name__": "example"}, []
    for code in blocks("docs/slow-functions.md", "python"):
        exec(code, names)
        results.append(names["result"])
    assert (results[0].x["depth"], results[0].x["mode"]) == (7, "b")
    assert results[-1].x.sum() >= 1
