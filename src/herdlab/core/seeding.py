"""The random generators that users' code draws from without being handed one."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from numba import _helperlib

from herdlab.core.checksums import value_checksum


def derived_seed(*parts: object) -> int:
    """32 bits, the most that every generator takes. Different parts give unrelated streams."""
    return int(value_checksum(parts)[:8], 16)


@contextmanager
def seeded(seed: int | str) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and numba, and restore them afterwards."""
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        random.seed(derived_seed(seed, "random"))
        restore.callback(np.random.set_state, np.random.get_state(legacy=False))
        np.random.seed(derived_seed(seed, "numpy"))
        states = _helperlib.rnd_get_py_state_ptr(), _helperlib.rnd_get_np_state_ptr()
        for number, state in enumerate(states):
            restore.callback(_helperlib.rnd_set_state, state, _helperlib.rnd_get_state(state))
            _helperlib.rnd_seed(state, derived_seed(seed, "numba", number))
        yield
