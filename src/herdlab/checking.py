"""Checks of a problem's increments against its full evaluations."""

import math
from weakref import WeakSet

import numpy as np

from herdlab.core.handle import ProblemHandle
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective, shown
from herdlab.core.random import Random

ROUNDING = 1e-9  # the error allowed, relative to the largest value compared
# The columns of a walk's values: after a flip, after trying to flip it back, and evaluated in full.
FORWARD, BACK, FULL = range(3)
MOST_FULL_EVALUATIONS = 2000  # on one walk

_PASSED: WeakSet[Objective] = WeakSet()


def differ(a: np.ndarray | float, b: np.ndarray | float, typical: np.ndarray) -> np.ndarray:
    """Where `a` and `b` differ by more than rounding explains, for values as large as `typical`."""
    scale = np.abs(typical[np.isfinite(typical)]).max(initial=0)
    return ~np.isclose(a, b, rtol=ROUNDING, atol=ROUNDING * scale, equal_nan=True)


def check(problem: Objective) -> None:
    """Raise a ValueError unless the problem's increments agree with its full evaluations.

    Each bit is flipped both ways, from several points. Unless the problem is declared noisy, a
    point must also give the same value twice.
    """
    if not isinstance(problem, Objective):
        raise ValueError(f"problem should come from herdlab.problem(...), not be {problem!r}")
    random = Random(0, "check")
    draws = [random.uniforms(problem.n) for _ in range(3)]
    if problem.bounds:
        low, high = problem.bounds
        points = [np.minimum(low + draw * (high - low), high) for draw in draws]
    else:
        points = [draw < 0.5 for draw in draws] + [np.zeros(problem.n), np.ones(problem.n)]
    first, second = (np.array([problem(x) for x in points]) for _ in range(2))
    for x, a, b in zip(points, first, second, strict=True):
        if math.isnan(a) or (differ(a, b, first) and not problem.noisy):
            raise ValueError(f"the problem gave {a} and then {b} at {problem.shown(x)}")
    if problem.kind == "bits" and not problem.noisy:
        for x in points:
            _check_walk(problem, x, random, stride=problem.n // MOST_FULL_EVALUATIONS + 1)


def check_quickly(problem: Objective) -> None:
    """Try every bit for the price of 4n flips, once for each problem."""
    if problem not in _PASSED:
        random = Random(0, "check")
        _check_walk(problem, random.coins(problem.n), random, stride=-(-problem.n // 4))
        _PASSED.add(problem)


def _check_walk(problem: Objective, start: np.ndarray, random: Random, stride: int) -> None:
    """Flip every bit in a random order, and then back in another.

    A wrong increment either stays in the sum until the next full evaluation, or else disagrees
    with the flip back. So few full evaluations are needed.
    """
    walker = problem.new_handle()
    walker.compile_flips()
    if not walker.has_increments():
        return
    # With `cheap_flips`, full evaluations come between the flips of one state.
    reference = walker if problem.cheap_flips else problem.new_handle()
    order = np.concatenate([np.argsort(random.uniforms(problem.n)) for _ in range(2)])

    def first_fault(steps: int, stride: int) -> tuple[int, np.ndarray, np.ndarray] | None:
        values = np.zeros((steps + 1, 3))
        _walk(walker, reference, problem.checked(start), order[:steps], stride, values)
        wrong = differ(values[:, FORWARD], values[:, FULL], values)
        wrong[1:] |= differ(values[1:, BACK], values[:-1, FORWARD], values)
        step = int(wrong.argmax())
        return (step, values[step], values[step - 1]) if wrong.any() else None

    if not (fault := first_fault(len(order), stride)):
        return
    step, values, before = first_fault(fault[0], 1) or fault
    x = problem.checked(start)
    np.bitwise_xor.at(x, order[: max(step - 1, 0)], 1)
    given, right, bit = values[FORWARD], values[FULL], order[step - 1]
    if step == 0:
        raise ValueError(f"the problem's start gave {given}, but evaluate {right}, for {shown(x)}")
    if not differ(given, right, values):
        x[bit] ^= 1
        given, right = values[BACK], before[FULL]
    raise ValueError(
        f"the problem's try_flip gave {given}, but evaluate {right}, on flipping bit {bit} of "
        f"{shown(x)}; the fault is there, or in a commit before it"
    )


@kernel(allocates=False)
def _walk(
    walker: ProblemHandle,
    reference: ProblemHandle,
    x: np.ndarray,
    order: np.ndarray,
    stride: int,
    values: np.ndarray,
) -> None:
    values[0, FORWARD], values[0, FULL] = walker.start(x), reference.evaluate(x)
    for step in range(1, len(order) + 1):
        i = order[step - 1]
        values[step, FORWARD] = values[step, FULL] = walker.try_flip(x, i)
        walker.commit(x, i)
        values[step, BACK] = walker.try_flip(x, i)
        if step % stride == 0 or step % len(x) == 0:
            values[step, FULL] = reference.evaluate(x)
