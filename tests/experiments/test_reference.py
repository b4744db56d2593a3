from pathlib import Path

import pytest

from herdlab.experiments.storage import reference

RESULTS, REFERENCE = Path("results/t"), Path("results/reference/t")


@pytest.fixture(autouse=True)
def refreshed(in_empty_folder):
    RESULTS.mkdir(parents=True)
    (RESULTS / "table.csv").write_text("algorithm,J5,LA\nSA,95,4.7\nLS,95,4.4\n")
    (RESULTS / "runs.csv").write_text("runs")
    reference.refresh([RESULTS / "table.csv", RESULTS / "runs.csv"])
    assert not list(reference.differences(RESULTS, REFERENCE))


def test_changed_missing_and_extra_cells_are_each_named():
    (RESULTS / "table.csv").write_text("algorithm,J5,LA\nSA,95,4.8\nGA,1\nLS,95\n")
    assert list(reference.differences(RESULTS, REFERENCE)) == [
        "SA, LA: 4.8, but the reference has 4.7",
        "LS, LA: nothing, but the reference has 4.4",
        "GA, J5: 1, but the reference has nothing",
    ]


def test_a_changed_run_is_noticed_under_an_equal_table():
    (RESULTS / "runs.csv").write_text("other runs")
    assert [line[:16] for line in reference.differences(RESULTS, REFERENCE)] == ["runs.csv differs"]


def test_no_reference_is_a_difference():
    assert "no reference" in next(reference.differences(RESULTS, Path("elsewhere")))
