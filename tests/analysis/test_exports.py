import csv
import json
import shutil
import subprocess

import numpy as np
import pytest
from analysis.made_up import AWKWARD, as_published, results
from hypothesis import given
from hypothesis import strategies as st

from herdlab.analysis import iohprofiler, notation, tables
from herdlab.analysis.published import Source


def awkward():
    values = [[1.5e-30], [np.inf], [-2], [3e12 + 0.5]] * 2
    return results({(a, p): values[i] for i, a in enumerate(AWKWARD) for p in AWKWARD})


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@given(st.floats(allow_nan=False, allow_infinity=False, allow_subnormal=False, width=32))
def test_numbers_keep_three_digits(value):
    assert float(notation.number(value)) == pytest.approx(value, rel=0.0051, abs=0)


def test_table1_in_the_papers_layout(tmp_path):
    tables.write(*as_published("table1"), tmp_path)
    header, first, *_ = rows(tmp_path / "table.csv")
    assert ",".join(header) == "algorithm,J5,J10,FP5,FP10,BQP,MS,NK,LA,SC,SCs,EP"
    assert (first[0], float(first[-1])) == ("SA", 1.03e-23)
    markdown = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert "| BQP ↑† | MS ↑† | NK ↑† | LA ↑ | SC ↓ | SCs ↓ | EP ↓† |" in markdown
    assert (
        "| LS | 95 | 90 | 118 | 24 | 718.11 | 954 | 91.27 | 4.42 | 2.02 | 0.910 | **4.82e-24** |"
        in markdown
    )
    assert "HEA-max-p against PBIL: 5-3-3" in markdown


def test_published_means_stand_only_beside_like_settings():
    made, source = as_published("ga_pso")
    made.problems["Sphere"]["generations"] = 10
    text = tables.summary_table(made, source).text
    assert text.loc["PSO (published)", ["Sphere", "Rastrigin"]].tolist() == ["–", "48.3 ± 14.4"]
    assert text.loc["PSO", "Rastrigin"].startswith("48.30 ± ")


def test_labels_stay_text(tmp_path):
    tables.write(awkward(), Source(), tmp_path)
    labels = [label.replace("=x", "'=x") for label in AWKWARD]
    header, *body = rows(tmp_path / "table.csv")
    assert header[1:] == [row[0] for row in body] == labels
    markdown = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert r"| \<b\> |" in markdown
    assert r"| \_a\|b\* |" in markdown


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    cases = [as_published("table1"), as_published("ga_pso", runs=1), (awkward(), Source())]
    for number, case in enumerate(cases):
        tables.write(*case, tmp_path / str(number))
    inputs = "".join(rf"\input{{{number}/table}}\par" for number in range(len(cases)))
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\end{document}"
    (tmp_path / "paper.tex").write_text(document % inputs)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert r"{\ensuremath{<}b\ensuremath{>}}" in (tmp_path / "2/table.tex").read_text()


def test_iohinspector_reads_the_same_runs(tmp_path):
    iohinspector = pytest.importorskip("iohinspector")
    random = np.random.default_rng(0)
    scales = {"tiny": 1e-30, "a/b": 1e5}
    values = {(a, p): scales[p] * random.random(3) for a in AWKWARD[:5] for p in scales}
    made = results(values, minimize=["tiny"])
    iohprofiler.write(made, tmp_path)

    manager = iohinspector.DataManager()
    manager.add_folder(str(tmp_path))
    run = ["algorithm_name", "function_name", "run_id"]
    found = manager.overview.select(*run, "evals", "best_y").rows()
    runs = made.runs.assign(seed=made.runs.seed + 1).iloc[:, [0, 1, 2, 4, 3]]
    assert sorted(found) == sorted(runs.itertuples(index=False, name=None))
    logged = manager.load(monotonic=False, include_meta_data=True)
    traces = made.traces.assign(seed=made.traces.seed + 1).itertuples(index=False, name=None)
    assert sorted(logged.select(*run, "evaluations", "raw_y").rows()) == sorted(traces)
    directions = {function.name: function.maximization for function in manager.functions}
    assert directions == {"tiny": False, "a/b": True}


def test_the_best_point_on_reals(tmp_path):
    made = results({("A", "f"): [1 / 3]})
    made.problems["f"]["kind"], made.runs["solution"] = "reals", "[0.1, -2e-30]"
    iohprofiler.write(made, tmp_path)
    index = json.loads((tmp_path / "algorithm_1/IOHprofiler_f1.json").read_text())
    assert index["scenarios"][0]["runs"][0]["best"] == {"evals": 10, "y": 1 / 3, "x": [0.1, -2e-30]}
