import numpy as np
import pandas as pd
import pytest
from analysis.made_up import results

from herdlab.analysis import claims, herding_law
from herdlab.analysis.pages import blocks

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
    return claims.divergences(made)


def test_onset_is_the_lowest_point_before_the_first_doubling():
    assert claims.divergence(GENERATIONS, np.array([8, 4, 5, 3, 4, 7, 1])) == (30, 50)
    assert np.isnan(claims.divergence(GENERATIONS, np.array([8, 4, 7.9, 3]))).all()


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
    assert claims.onsets(hea_run(turn, permute=permute)).holds.tolist() == [holds]


@pytest.mark.parametrize(("last", "holds"), [(900, True), (1100, False)])
def test_improvement_after_the_divergence(last, holds):
    assert claims.late_improvements(hea_run(1000, last)).holds.tolist() == [holds]


@pytest.mark.parametrize(("turn", "holds"), [(9999, True), (1000, False)])
def test_a_decaying_rate(turn, holds):
    assert claims.decaying_divergences(hea_run(turn, decay=1000)).holds.tolist() == [holds]


def test_runs_that_end_too_soon_show_nothing():
    assert claims.onsets(hea_run(9999, learning_rate=1e-5)).empty
    assert claims.decaying_divergences(hea_run(9999, decay=1e4)).empty


def test_no_records_give_no_cases():
    runs = claims.divergences(results({("SA", "f"): [1]}))
    for cases in claims.onsets, claims.late_improvements, claims.decaying_divergences:
        assert cases(runs).empty


def test_slopes_that_hold_and_fail():
    t = np.geomspace(1, 1e4, 30)
    powers = {"fast": -1, "slow": -0.5, herding_law.INDEPENDENT: -0.5}
    law = pd.concat(
        pd.DataFrame({"target": "u", "sampler": name, "seed": 0, "samples": t, "discrepancy": t**p})
        for name, p in powers.items()
    )
    cases = claims.slopes(law)
    assert cases.slope.tolist() == pytest.approx(list(powers.values()))
    assert cases.holds.tolist() == [True, False, True]


def test_discrepancy_by_hand():
    # Features x₁, x₂, x₁x₂ against ½, ½, ¼.
    bits = np.array([[1, 1], [0, 0], [0, 1], [1, 0]])
    found = herding_law.discrepancies(bits, herding_law.bit_moments(0, 2), np.array([1, 2, 4]))
    assert found == pytest.approx([np.sqrt(0.25 + 0.25 + 0.75**2), 0.25, 0])


def test_independent_samples_have_the_target_moments():
    bits = herding_law.independent(0.8, 5, 50_000, seed=0).astype(float)
    assert bits.T @ bits / len(bits) == pytest.approx(herding_law.bit_moments(0.8, 5), abs=0.01)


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
    assert blocks.verdict(case < held for case in range(count)) == word
