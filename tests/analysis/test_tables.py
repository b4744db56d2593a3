import csv

import numpy as np
import pytest
from analysis.made_up import AWKWARD, as_published, results, timed_to_target
from analysis.paper import assert_fits
from hypothesis import given
from hypothesis import strategies as st

from herdlab.analysis import notation
from herdlab.analysis.exports import tables
from herdlab.analysis.reproduction.published import Publication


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
    made, publication = as_published("ga_pso")
    made.problems["Sphere"]["generations"] = 10
    entries = tables.summary_table(made, publication).entries
    published = [entries["PSO (published)", problem].text for problem in ("Sphere", "Rastrigin")]
    assert published == ["–", "48.3 ± 14.4"]
    assert entries["PSO", "Rastrigin"].text.startswith("48.30 ± ")


def test_bold_is_a_significant_win_over_all_others(tmp_path):
    shifts = {"clear": [40, 20, 0], "shared": [21, 20, 0], "close": [2, 1, 0]}
    made = results(
        {(a, p): np.arange(9) + shifts[p][i] for i, a in enumerate("ABC") for p in shifts}
    )
    tables.write(made, Publication(), tmp_path)
    assert (tmp_path / "table.md").read_text(encoding="utf-8").splitlines()[2:5] == [
        "| A | **44** (4) | 25 (4) | 6 (4) |",
        "| B | 24 (4) ▽ | 24 (4) | 5 (4) |",
        "| C | 4 (4) ▽ | 4 (4) ▽ | 4 (4) |",
    ]


def test_a_target_gives_running_times_and_success_rates(tmp_path):
    made = timed_to_target({("A", "f"): [10, 30], ("B", "f"): [20, np.inf]})
    tables.write(made, Publication(), tmp_path)
    assert rows(tmp_path / "table.csv") == [
        ["algorithm", "f", "f success rate"],
        ["A", "20.0", "1.0"],
        ["B", "120.0", "0.5"],
    ]
    markdown = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert "| A | 20 (10) 100% |" in markdown
    assert "The tests cannot tell: that takes at least 4 runs." in markdown


def test_labels_stay_text(tmp_path):
    tables.write(awkward(), Publication(), tmp_path)
    labels = [label.replace("=x", "'=x") for label in AWKWARD]
    header, *body = rows(tmp_path / "table.csv")
    assert header[1:] == [row[0] for row in body] == labels
    markdown = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert r"| \<b\> |" in markdown
    assert r"| \_a\|b\* |" in markdown


def study(algorithms, problems, scale=1.0):
    random = np.random.default_rng(0)
    values = scale * (
        random.random((len(algorithms), 1, 8)) + np.arange(len(algorithms))[:, None, None]
    )
    return results({(a, p): values[i, 0] for i, a in enumerate(algorithms) for p in problems})


def test_latex_fits_a_two_column_page(tmp_path):
    long = ["W" * 70, "HEA (learning_rate=6.25e-06, population=100)", "漢字" * 6]
    cases = [as_published("table1"), as_published("ga_pso"), (awkward(), Publication())] + [
        (made, Publication())
        for made in [
            study("AB", "fg"),
            study(long, long, -1e-120),
            study("ABCDEFG", [f"All (set/G{n}.rud)" for n in range(50)], 1e7),
            timed_to_target({(a, p): [9e7, 8e7, np.inf] for a in "ABCD" for p in "fghijklm"}, 1e8),
        ]
    ]
    for number, case in enumerate(cases):
        tables.write(*case, tmp_path / str(number))
    floats = "".join(rf"\input{{{n}/table_float}}\clearpage" for n in range(len(cases)))
    assert_fits(floats + r"\begin{table*}\input{0/table}\end{table*}", tmp_path)
    assert r"{\ensuremath{<}b\ensuremath{>}}" in (tmp_path / "2/table.tex").read_text()
    assert r"\begin{table}" in (tmp_path / "3/table_float.tex").read_text()
    assert (tmp_path / "0/table.tex").read_text().count(r"\toprule") == 1
    assert (tmp_path / "5/table_float.tex").read_text().count("$^\\bigtriangledown$") == 6 * 50
