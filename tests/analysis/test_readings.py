"""Other readings, and the report's first screen, on made-up results."""

import numpy as np
import pandas as pd
import pytest
from analysis.made_up import PUBLICATIONS, ROOT, as_published, results, set_values

from herdlab.analysis.pages import herding_claims, opening, other_readings, reproduction
from herdlab.analysis.pages.blocks import Finding
from herdlab.analysis.pages.report import Report
from herdlab.analysis.reproduction import published, readings
from herdlab.analysis.reproduction.readings import CODING, MASKS, RECURSION, SWARM
from herdlab.experiments.jobs import plan
from herdlab.experiments.reading import experiment

NOISE = np.linspace(-0.01, 0.01, 20)


def both_ways(reading):
    """Two sets of results that give the published values, and differ in the reading's settings."""
    runs = 30 if reading.table == "ga_pso" else 20
    (ours, publication), (other, _) = (as_published(reading.table, runs) for _ in range(2))
    for entry in [*other.algorithms.values(), *other.problems.values()]:
        entry |= {key: value for key, value in reading.changes.items() if key in entry}
    return ours, other, publication


def effects(ours, other, publication, reading):
    return readings.compare(ours, other, publication, reading).set_index(["algorithm", "problem"])


def test_an_effect_is_a_significant_move_relative_to_the_published_value():
    ours, other, publication = both_ways(CODING)
    assert readings.verdict(effects(ours, other, publication, CODING)) == "no effect"
    set_values(ours, "HEA-max-p", "SC", 0.8 + NOISE)
    set_values(other, "HEA-max-p", "SC", 0.2 + NOISE)
    set_values(other, "SA", "SCs", 0.1 + NOISE)  # better, but no longer the published value
    cells = effects(ours, other, publication, CODING)
    moved = cells[cells.effect != 0]
    assert moved.effect.to_dict() == {("SA", "SCs"): -1, ("HEA-max-p", "SC"): 1}
    assert cells.index[cells.miss_ends].tolist() == [("HEA-max-p", "SC")]
    assert readings.verdict(cells) == "matters"


def test_only_cells_that_differ_in_the_reading_alone_are_compared():
    ours, other, publication = both_ways(RECURSION)
    other.problems["LA"]["budget"] = 10
    other.problems["BQP"]["seed"] = 1
    other.algorithms["HEA-min"]["weights"] = "closed_form"
    cells = effects(ours, other, publication, RECURSION).reset_index()
    assert set(cells.problem) == set(publication.problems) - {"LA", "BQP"}
    assert set(cells.algorithm) == {k for k in publication.algorithms if "HEA" in k} - {"HEA-min"}
    assert readings.verdict(effects(ours, ours, publication, MASKS)) == "not tested"


def test_the_runs_that_find_an_optimum_that_is_not_barred_are_counted():
    values = {(a, p): [0, 0] if a == "A" else [0, 3] for a in "AB" for p in ("plain", "offset")}
    made = results(values, minimize=["plain"], traces={("A", "plain", 0): [(1, 9), (3, 0)]})
    made.steps = [steps[: 1 if steps[0, 1] == 0 else None] for steps in made.steps]
    made.problems["plain"] |= {"parameters": {"coding": "twos_complement"}, "optimum": 0}
    found = readings.optimum_hits(made).set_index("algorithm")[
        ["runs", "hit", "earliest", "latest"]
    ]
    assert found.to_numpy().tolist() == [[2, 2, 1, 3], [2, 1, 1, 1]]


@pytest.mark.parametrize("reading", readings.ALL, ids=lambda reading: reading.experiment)
def test_the_shipped_experiments_change_the_reading_and_nothing_else(reading):
    planned = plan.summary(experiment.read(ROOT / f"config/experiments/{reading.experiment}.yaml"))
    publication, changed = published.publication_of(reading.table, PUBLICATIONS), set()
    for side in ("algorithms", "problems"):
        for label in set(planned[side]) & set(getattr(publication, side)):
            changed |= set(
                published.differing_settings(
                    getattr(publication, side)[label]["settings"], planned[side][label]
                )
            )
    assert changed - {"maximize"} == set(reading.changes)


def first_screen(tmp_path, **made):
    report = Report(tmp_path, PUBLICATIONS, made)
    for name, page in report.pages.items():
        page.results = made[name]
    return report, opening.opening(report).striptags()


def test_the_first_screen_follows_the_runs(tmp_path):
    table1, recursion, _ = both_ways(RECURSION)
    _, shown = first_screen(tmp_path, table1=table1, reading_recursion=recursion)
    assert "Table 1 reproduces." in shown and "63 of 63 cells match." in shown
    assert "no cell that was tried changes significantly" in shown
    assert "What does not" not in shown and "depend on" not in shown
    assert "The 36 cells of BQP, MS, NK and EP are not compared" in shown

    set_values(table1, "SA", "LA", 9 + NOISE)
    recursion.runs["value"] = -1 - recursion.runs.value
    report, shown = first_screen(tmp_path, table1=table1, reading_recursion=recursion)
    assert "Table 1 mostly reproduces." in shown and "62 of 63 cells match and 1 differs." in shown
    assert "The results depend on the formula for herding's weights." in shown
    assert "closed form, Table 1 does not reproduce on Jump 5," in shown
    assert "No cause is known for the misses on LABS (SA)." in shown
    assert other_readings.section(report, RECURSION).finding.verdict == "matters"
    assert other_readings.section(report, MASKS).finding.verdict == "not tested"


@pytest.mark.parametrize(
    ("sign", "words", "expected"),
    [
        (1, ["fails", "mixed", "holds"], "reproduces, but 2 of its 3 other claims often fail."),
        (1, ["fails", "holds"], "reproduces, but 1 of its 2 other claims often fails."),
        (-1, ["fails"], "not reproduce, and the one other claim that we tested often fails."),
    ],
)
def test_the_first_sentence_counts_the_claims_that_fail(tmp_path, sign, words, expected):
    report = Report(tmp_path, PUBLICATIONS, ["table1"])
    table1 = report.pages["table1"].results = as_published("table1")[0]
    table1.runs["value"] *= sign
    report.claims = {
        anchor: herding_claims.TestedClaim(Finding("", word, ""))
        for anchor, word in zip(opening.CLAIMS, words, strict=False)
    }
    assert expected in opening.opening(report).striptags()


def test_a_miss_that_another_reading_ends_has_a_cause(tmp_path):
    ours, other, _ = both_ways(SWARM)
    for problem in "Rosenbrock", "Rastrigin":
        set_values(ours, "PSO", problem, np.linspace(200, 210, 30))
    set_values(other, "PSO", "Rastrigin", np.linspace(200, 210, 30))
    _, shown = first_screen(tmp_path, ga_pso=ours, reading_swarm=other)
    assert "1 of the 2 misses that we reran disappears, on Rosenbrock." in shown
    assert "No cause is known for the misses on Rastrigin (PSO)." in shown


def test_the_readme_gives_the_references_table_and_counts():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    reference = ROOT / "results/reference"
    table = (reference / "table1/table.md").read_text("utf-8").splitlines()
    rows = [line for line in table if line.startswith("|")]
    assert len(rows) == 11 and " ".join(rows) in readme

    cells, lecture = (
        pd.read_csv(reference / name / "statistics/published.csv") for name in ("table1", "ga_pso")
    )
    medians = pd.read_csv(reference / "table1/table.csv", index_col=0).stack()
    assert cells.estimate.tolist() == pytest.approx(medians.tolist(), rel=1e-12, abs=0)
    assert reproduction.count(cells).striptags() in readme
    assert f"Of the matches, {cells.plateau.sum()} are on plateaus" in readme
    reconstructed = lecture[lecture.algorithm.isin(reproduction.RECONSTRUCTED)]
    assert reproduction.count(reconstructed).striptags() in readme
