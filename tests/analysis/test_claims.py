import numpy as np
import pandas as pd
import pytest
from analysis.made_up import results

from herdlab.analysis.reproduction import divergence, herding_law, verdicts

GENERATIONS = np.arange(0, 4001, 10)


def hea_run(turn, last_improvement=1, **parameters):
    """One run whose discrepancy falls as 1/k until generation `turn`, and then rises."""
    trace = [(1, 0), (10 * last_improvement, 1)]
    made = results({("HEA", "f"): [1]}, traces={("HEA", "f", 0): trace})
    defaults = {"herding": "max", "permute": False, "population": 10, "learning_rate": 1e-3}
    made.algorithms["HEA"] |= {"name": "hea", "parameters": defaults | {"decay": None} | parameters}
    made.runs["generations"] = GENERATIONS[-1]
    made.records["HEA", "f", 0] = {
        "generation": GENERATIONS,
        "evaluations": 10 * (GENERATIONS + 1),
        "discrepancy": 1 / (GENERATIONS + 1) + np.maximum(GENERATIONS - turn, 0) * 1e-4,
    }
    return divergence.runs_of(made)


def test_onset_is_the_lowest_point_before_the_first_doubling():
    assert divergence.onset_and_doubling(GENERATIONS, np.array([8, 4, 5, 3, 4, 7, 1])) == (30, 50)
    assert np.isnan(divergence.onset_and_doubling(GENERATIONS, np.array([8, 4, 7.9, 3]))).all()


@pytest.mark.parametrize(
    ("turn", "permute", "holds"),
    [
        (1000, False, True),
        (250, False, False),
        (9999, False, False),
        (250, True, True),
        (1000, True, False),
    ],
)
def test_the_time_of_divergence(turn, permute, holds):
    assert divergence.onsets(hea_run(turn, permute=permute)).holds.tolist() == [holds]


@pytest.mark.parametrize(("last", "holds"), [(900, True), (1100, False)])
def test_improvement_after_the_divergence(last, holds):
    assert divergence.late_improvements(hea_run(1000, last)).holds.tolist() == [holds]


@pytest.mark.parametrize(("turn", "holds"), [(9999, True), (1000, False)])
def test_a_decaying_rate(turn, holds):
    assert divergence.decaying_divergences(hea_run(turn, decay=1000)).holds.tolist() == [holds]


def test_runs_that_end_too_soon_show_nothing():
    assert divergence.onsets(hea_run(9999, learning_rate=1e-5)).empty
    assert divergence.decaying_divergences(hea_run(9999, decay=1e4)).empty


def test_no_records_give_no_cases():
    runs = divergence.runs_of(results({("SA", "f"): [1]}))
    for cases in divergence.onsets, divergence.late_improvements, divergence.decaying_divergences:
        assert cases(runs).empty


def test_slopes_that_hold_and_fail():
    t = np.geomspace(1, 1e4, 30)
    powers = {"fast": -1, "slow": -0.5, herding_law.INDEPENDENT: -0.5}
    law = pd.concat(
        pd.DataFrame({"target": "u", "variant": name, "seed": 0, "samples": t, "discrepancy": t**p})
        for name, p in powers.items()
    )
    cases = herding_law.slopes(law)
    assert cases.slope.tolist() == pytest.approx(list(powers.values()))
    assert cases.holds.tolist() == [True, False, True]


def test_the_curves_are_those_of_the_stored_runs():
    made = results({(label, "f"): [1] for label in ("herded", "drawn", "other")})
    own = {"herding": "min", "permute": True, "sampler": "herded", "correlation": 0.8}
    made.algorithms["herded"] |= {"name": "fixed_target", "parameters": own}
    drawn = own | {"sampler": "independent", "correlation": 0}
    made.algorithms["drawn"] |= {"name": "fixed_target", "parameters": drawn}
    for label in made.algorithms:
        made.records[label, "f", 0] = {"evaluations": [1, 7], "discrepancy": [2, 0.5]}
    last = herding_law.curves(made).query("samples == 7")
    assert last[["target", "variant", "discrepancy"]].to_numpy().tolist() == [
        ["correlated", "HEA-min-p", 0.5],
        ["uniform", herding_law.INDEPENDENT, 0.5],
    ]


@pytest.mark.parametrize(
    ("failing", "word"), [("HEA-spin", "mostly holds"), ("HEA-min-p", "fails")]
)
def test_other_variants_do_not_hide_the_failure_of_a_headline_one(failing, word):
    variants = pd.Series(["HEA-max", "HEA-max-p", "HEA-min-p", "HEA-spin"] * 2)
    cases = pd.DataFrame({"variant": variants, "holds": variants != failing})
    assert verdicts.overall(cases) == word
    assert verdicts.by_variant(cases).loc[failing].tolist() == [0, 2, "fails"]


@pytest.mark.parametrize(
    ("held", "count", "word"),
    [
        (6, 6, "holds"),
        (4, 6, "mostly holds"),
        (3, 6, "mixed"),
        (2, 6, "fails"),
        (0, 0, "not tested"),
    ],
)
def test_verdicts(held, count, word):
    assert verdicts.verdict(case < held for case in range(count)) == word
