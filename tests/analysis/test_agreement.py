import numpy as np
import pytest
from analysis.made_up import ROOT, as_published, results, set_values
from scipy import stats

from herdlab.analysis.performance import summary
from herdlab.analysis.reproduction import agreement, published, scores
from herdlab.experiments.jobs import plan
from herdlab.experiments.reading import experiment


def verdicts(made, publication):
    return agreement.compare(made, publication).set_index(summary.CELL).verdict


def test_the_papers_scores_follow_from_its_table():
    _, publication = as_published("table1")
    counted = [
        summary.score(summary.outcomes(publication.signed_values(), "HEA-max-p", opponent))
        for opponent in ("PBIL", "SA", "LS")
    ]
    assert counted == ["5-3-3", "4-2-5", "9-0-2"]


@pytest.mark.parametrize(("theirs", "level"), [(1, 19 / 21), (20, 0.95)])
def test_prediction_intervals_cover_as_stated(theirs, level):
    random = np.random.default_rng(0)
    places = agreement.predict_median(np.arange(20), theirs)
    ours = np.sort(random.exponential(size=(20_000, 20)))
    medians = np.median(random.exponential(size=(20_000, theirs)), axis=1)

    def coverage(low, high):
        return np.mean((ours[:, low] <= medians) & (medians <= ours[:, high]))

    assert places.level >= level - 1e-9
    assert coverage(places.low, places.high) >= places.level - 0.005
    assert coverage(places.low + 1, places.high - 1) < max(level, 0.97)


def test_the_interval_of_a_mean_ends_where_welchs_test_rejects():
    values = np.random.default_rng(0).normal(5, 2, 12)
    for end in agreement.predict_mean(values, 30, 0.7)[:2]:
        ours = values.mean(), values.std(ddof=1), 12
        test = stats.ttest_ind_from_stats(*ours, end, 0.7, 30, equal_var=False)
        assert test.pvalue == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("printed", "value", "matches"),
    [
        ("0.20", 0.204, True),
        ("0.20", 0.206, False),
        ("0.00", 0.004, True),
        ("95", 96, False),
        ("1.03e-23", 1.034e-23, True),
        ("1.03e-23", 1.04e-23, False),
    ],
)
def test_rounding(printed, value, matches):
    assert agreement.overlaps(printed, value, value) == matches


def test_each_verdict_on_table1():
    made, publication = as_published("table1")
    assert verdicts(made, publication).value_counts().to_dict() == {
        "matches": 63,
        "other instance": 36,
    }
    # The published value is the lowest run: possible for one run, but not for a median of 20.
    set_values(made, "HEA-max", "LA", np.linspace(4.09, 5, 20))
    set_values(made, "HEA-max-p", "LA", np.linspace(3.89, 5, 20))
    made.problems["MS"]["instance_sha256"] = [publication.problems["MS"]["instance"]]
    found = verdicts(made, publication)
    assert (found["HEA-max", "LA"], found["HEA-max-p", "LA"]) == ("matches", "differs")
    assert found["SA", "MS"] == "matches"


def spread(mean, sd):
    return mean + sd * stats.zscore(np.arange(30), ddof=1)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (spread(7.5, 3), "matches"),
        (spread(12, 3), "differs"),
        (spread(28.57, 90.52), "cannot tell"),
        (spread(7.5, 9), "cannot tell"),
        (spread(7.5, 1), "cannot tell"),
    ],
)
def test_a_mean_matches_only_with_a_like_deviation(values, expected):
    made, publication = as_published("ga_pso", runs=30)
    set_values(made, "PSO", "Rosenbrock", values)  # published: 7.38 ± 3.27
    assert verdicts(made, publication)["PSO", "Rosenbrock"] == expected


@pytest.mark.parametrize(("highest", "expected"), [(4.0, "matches"), (4.5, "cannot tell")])
def test_an_interval_that_holds_most_of_the_column_cannot_tell(highest, expected):
    made, publication = as_published("table1")
    set_values(made, "HEA-min", "LA", np.linspace(3.7, highest, 20))  # of 8 others, 3 or 6
    assert verdicts(made, publication)["HEA-min", "LA"] == expected


def test_plateaus_are_the_values_that_a_third_of_the_column_share():
    cells = agreement.compare(*as_published("table1"))
    shared = cells[cells.plateau].groupby("problem").published.agg(lambda own: sorted(set(own)))
    assert shared.to_dict() == {
        "J5": ["100", "95"],
        "J10": ["90"],
        "FP5": ["194"],
        "FP10": ["100", "189"],
    }


def many_instances(level=1.0, count=20):
    """The published BQP column at other levels, with a little noise."""
    made, publication = as_published("table1")
    random, scales = np.random.default_rng(0), level * np.linspace(0.9, 1.1, count)[:, None]
    values = {
        (label, "BQP"): float(publication.cell(label, "BQP")["value"])
        * scales
        * random.normal(1, 1e-3, (count, 3))
        for label in publication.algorithms
    }
    classes = results(values, name="other_instances")
    classes.algorithms = made.algorithms
    classes.problems["BQP"] |= publication.problems["BQP"]["settings"]
    return classes, publication


@pytest.mark.parametrize(("level", "fits"), [(1, "matches"), (0.5, "differs")])
def test_on_many_instances_the_level_is_judged_apart_from_the_cells(level, fits):
    made, publication = many_instances(level)
    assert agreement.compare_levels(made, publication).verdict.tolist() == [fits]
    assert set(verdicts(made, publication)) == {"matches"}
    made.runs.loc[made.runs.algorithm == "HEA-max", "value"] *= 0.95
    found = verdicts(made, publication)
    assert found[found != "matches"].to_dict() == {("HEA-max", "BQP"): "differs"}


def test_few_instances_or_other_settings_give_no_verdict():
    assert set(verdicts(*many_instances(count=10))) == {"too few runs"}
    made, publication = many_instances()
    made.problems["BQP"]["budget"] = 10
    assert set(verdicts(made, publication)) == {"other settings"}
    assert agreement.compare_levels(made, publication).empty


def test_the_requested_experiments_fill_only_the_cells_on_other_instances():
    table, publication = as_published("table1")
    maxsat, _ = as_published("table1")
    maxsat.problems["MS"]["instance_sha256"] = [publication.problems["MS"]["instance"]]
    set_values(maxsat, "SA", "LA", 0)
    others = [agreement.compare(made, publication) for made in (maxsat, many_instances()[0])]
    cells = agreement.completed(agreement.compare(table, publication), others)
    assert set(cells.problem[cells.verdict != "matches"]) == {"NK", "EP"}


def test_a_miss_is_decisive_only_beyond_the_corrected_interval():
    made, publication = as_published("table1")
    set_values(made, "SA", "LA", np.linspace(4.72, 5, 20))
    set_values(made, "LS", "LA", np.linspace(4.5, 5, 20))
    set_values(made, "HEA-max", "LA", np.linspace(4.5, 5, 20))  # one run may always be luck
    misses = agreement.compare(made, publication).query("verdict == 'differs'")
    assert misses.set_index("algorithm").decisive.to_dict() == {
        "SA": False,
        "LS": True,
        "HEA-max": False,
    }


@pytest.mark.parametrize("name", ["table1", "ga_pso"])
def test_three_runs_are_too_few(name):
    assert set(verdicts(*as_published(name, runs=3))) <= {"too few runs", "other instance"}


@pytest.mark.parametrize(
    "change",
    [
        {"budget": 1000},
        {"n": 50},
        {"mask": True},
        {"target": 95},
        {"noise": {"sd": 1}},
        {"seconds": 1},
    ],
)
def test_other_settings_are_not_compared(change):
    made, publication = as_published("table1")
    made.problems["J5"] |= change
    made.algorithms["PBIL"]["learning_rate"] = 0.1
    cells = agreement.compare(made, publication).set_index(summary.CELL)
    assert (cells.verdict == "other settings").sum() == 9 + 11 - 1
    assert cells.remark["SA", "J5"] == next(iter(change))


def test_results_from_before_a_parameter_changed_are_still_compared():
    made, publication = as_published("ga_pso", runs=30)
    before = verdicts(made, publication)
    del made.algorithms["PSO"]["neighbourhood_best"]
    made.problems["Sphere"]["bounds"] = [-5.12, 5.12]
    assert verdicts(made, publication).equals(before) and "other settings" not in set(before)


def test_ranks_on_other_instances():
    made, publication = as_published("table1")
    made.runs.loc[made.runs.problem == "NK", "value"] *= -1
    columns = agreement.rank_agreement(agreement.compare(made, publication)).set_index("problem")
    assert columns.tau.tolist() == pytest.approx([1, 1, -1, 1])
    assert columns.agrees.to_dict() == {"BQP": True, "MS": True, "NK": False, "EP": True}


def test_only_the_publications_instances_can_contradict_a_score():
    made, publication = as_published("table1")
    for problem in ("J10", "BQP"):
        set_values(made, "HEA-max-p", problem, 0)
    made.algorithms["LS"]["name"] = "random_search"
    outcomes = scores.outcomes(made, publication)
    contradicted = outcomes.loc[outcomes.contradicted, ["opponent", "problem"]]
    assert contradicted.to_numpy().tolist() == [["PBIL", "J10"], ["SA", "J10"]]


@pytest.mark.parametrize("name", ["table1", "ga_pso", "other_instances"])
def test_the_shipped_experiments_have_the_recorded_settings_and_no_others(name):
    ours = plan.summary(experiment.read(ROOT / f"config/experiments/{name}.yaml"))
    _, publication = as_published(name)
    for side in ("algorithms", "problems"):
        for label, entry in ours[side].items():
            recorded = getattr(publication, side)[label]["settings"]
            assert published.differing_settings(recorded, entry) == ["maximize"] * (
                side == "problems"
            )
            assert set(entry["parameters"]) - set(recorded) <= {"seed", "path"}
