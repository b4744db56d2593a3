import numpy as np
import pytest
from twins import Spy

import herdlab


def run(n, **parameters):
    spy = Spy(np.sum)
    problem = herdlab.problem(spy, n=n, maximize=True, noisy=False)
    result = herdlab.optimize(problem, "fixed_target", record="discrepancy", **parameters)
    return np.array(spy.points), result.records


def test_the_samples_are_herdings_and_the_discrepancy_is_theirs():
    # Bits next to each other agree with chance 3/4, and those two apart with chance 5/8.
    pairs = np.array([[0, 3 / 8, 5 / 16], [0, 0, 3 / 8], [0, 0, 0]])
    bits, records = run(3, correlation=0.5, herding="min", generations=20, seed=4)
    assert (bits == herdlab.herd([0.5] * 3, pairs, len(bits), herding="min", seed=4)).all()
    a, b, c = bits.T
    errors = np.array([a, b, c, a * b, b * c, a * c]).T - [0.5, 0.5, 0.5, 3 / 8, 3 / 8, 5 / 16]
    expected = [np.linalg.norm(errors[:t].mean(axis=0)) for t in records["evaluations"]]
    assert records["discrepancy"] == pytest.approx(expected)


def test_independent_samples_have_the_chains_correlations():
    bits, records = run(4, correlation=0.8, sampler="independent", budget=20_000)
    assert np.corrcoef(bits.T)[0] == pytest.approx([1, 0.8, 0.64, 0.512], abs=0.02)
    assert 1e-3 < records["discrepancy"][-1] < 0.03
