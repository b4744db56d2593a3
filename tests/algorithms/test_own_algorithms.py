import _thread
import threading

import numba
import numpy as np
import pytest

import herdlab


def run(search, **options):
    class Mine(herdlab.Algorithm):
        def search(self, evaluator):
            search(evaluator)

    return herdlab.optimize(herdlab.problem("nk", n=8), Mine, **{"budget": 25} | options)


def endless(evaluator, x):
    while True:
        evaluator.score(x)


def test_an_algorithm_that_never_asks_is_stopped_at_the_budget():
    assert run(lambda e: endless(e, [1] * 8)).evaluations == 25
    assert run(lambda e: numba.njit(endless)(e.tally, e.new_point())).evaluations == 25


@pytest.mark.parametrize(
    ("search", "message"),
    [
        (lambda e: None, "without evaluating"),
        (lambda e: e.score([2] * 8), "should be 0 or 1"),
        (lambda e: e.tally.score(np.zeros(7, np.uint8)), "length"),
        (lambda e: e.tally.score(np.full(8, 200, np.uint8)), "should be 0 or 1"),
        (lambda e: e.tally.try_flip(0), "needs start"),
        (lambda e: (e.tally.start(e.new_point()), e.tally.try_flip(8)), "i < n"),
        (lambda e: (e.tally.start(e.new_point()), e.tally.commit()), "needs try_flip"),
    ],
)
def test_misuse_is_named(search, message):
    with pytest.raises(ValueError, match=message):
        run(search)


@pytest.mark.parametrize("algorithm", ["hea", "annealing"])
def test_ctrl_c_reaches_python_from_a_compiled_run(algorithm):
    def interrupt_soon(evaluations, _):
        if evaluations > 10_000 and not timer.ident:
            timer.start()

    timer = threading.Timer(0.05, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        herdlab.optimize(herdlab.problem("labs"), algorithm, budget=10**15, progress=interrupt_soon)
