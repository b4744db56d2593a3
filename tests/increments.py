"""A walk that compares a problem's increments with its full evaluations."""

import numpy as np


def point(rng, n):
    """Random bits, often with the long runs that some functions turn on."""
    x = (rng.random(n) < rng.choice([0.02, 0.5, 0.5, 0.98])).astype(np.uint8)
    if rng.random() < 0.5:
        x[: rng.integers(n + 1)] = 1
        x[rng.integers(n + 1) :] = 0
    return x


def assert_increments_are_exact(problem, rng):
    handle, x = problem.new_handle(), problem.checked(point(rng, problem.n))
    handle.compile_flips()
    assert handle.start(x) == problem(x)
    for _ in range(60):
        edges = np.flatnonzero(np.diff(x, prepend=1, append=0)).clip(0, problem.n - 1)
        i = int(rng.choice(edges[[0, -1]]) if rng.random() < 0.3 else rng.integers(problem.n))
        i = max(i - int(rng.integers(2)), 0)
        flipped = x.copy()
        flipped[i] ^= 1
        handle.evaluate(problem.checked(point(rng, problem.n)))  # must not disturb the walk
        assert handle.try_flip(x, i) == problem(flipped)
        if rng.random() < 0.5:
            handle.commit(x, i)
            assert (x == flipped).all()
