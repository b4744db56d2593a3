"""The random generators that users' code draws from without being handed one."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numba import _helperlib
from numpy.random import bit_generator

from herdlab.core import module_state
from herdlab.core.checksums import value_checksum


def derived_seed(*parts: object) -> int:
    """32 bits, the most that every generator takes. Different parts give unrelated streams."""
    return int(value_checksum(parts)[:8], 16)


@contextmanager
def seeded(seed: int | str) -> Iterator[None]:
    """Seed the generators from a run's seed, and restore them afterwards.

    A word stands for work that must come out the same for every run, such as importing a file.
    The generators of users' modules then stay as their authors seeded them.
    """
    with ExitStack() as restore:
        _reseed(random, derived_seed(seed, "random"), restore)
        _reseed(np.random, derived_seed(seed, "numpy"), restore)
        states = _helperlib.rnd_get_py_state_ptr(), _helperlib.rnd_get_np_state_ptr()
        for number, state in enumerate(states):
            restore.callback(_helperlib.rnd_set_state, state, _helperlib.rnd_get_state(state))
            _helperlib.rnd_seed(state, derived_seed(seed, "numba", number))
        # Where `default_rng()` takes its entropy from.
        restore.callback(setattr, bit_generator, "randbits", vars(bit_generator)["randbits"])
        vars(bit_generator)["randbits"] = random.Random(derived_seed(seed, "entropy")).getrandbits
        for name, generator in module_state.generators if not isinstance(seed, str) else ():
            _reseed(generator, derived_seed(seed, name), restore)
        yield


def _reseed(generator: Any, seed: int, restore: ExitStack) -> None:
    if isinstance(generator, np.random.BitGenerator):
        restore.callback(setattr, generator, "state", generator.state)
        generator.state = type(generator)(seed).state
    elif hasattr(generator, "getstate"):
        restore.callback(generator.setstate, generator.getstate())
        generator.seed(seed)
    else:  # NumPy's older kind, which may also hold a spare normal number
        state = generator.get_state(legacy=False)
        restore.callback(generator.set_state, state)
        fresh = getattr(np.random, state["bit_generator"])(seed).state
        generator.set_state(fresh | {"has_gauss": 0, "gauss": 0.0})
