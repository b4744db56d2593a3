"""Every kind of random generator can be seeded, saved and restored."""

import json
import random

import numba
import numpy as np
import pytest

from herdlab.users.seeding import numba_generators, same_state, wrapped

OURS = random.Random(), np.random.default_rng()
OLDER = np.random.RandomState(), np.random.RandomState(np.random.PCG64())
CASES = [
    (wrapped("a", OURS[0]), OURS[0].gauss),
    *((wrapped("a", thing), thing.normal) for thing in (OURS[1], *OLDER)),
    (numba_generators()[1], numba.njit(lambda: np.random.normal())),
]


@pytest.mark.parametrize(("generator", "normal"), CASES)
def test_a_state_shows_every_draw_and_survives_json(generator, normal):
    generator.seed(1)
    states, draws = zip(*((generator.get_state(), normal()) for _ in range(700)), strict=True)
    assert not any(map(same_state, states, states[1:]))
    for k in 0, 1, 2, 699:  # at odd places, the older kinds hold a spare number
        text = json.dumps(states[k], default=lambda thing: list(map(int, thing)))
        generator.set_state(json.loads(text))
        assert same_state(generator.get_state(), states[k])
        assert normal() == draws[k]
    generator.seed(1)
    assert normal() == draws[0]
