"""The states of the two random generators that numba's compiled code draws from.

numba can seed them from compiled code only, and offers no way to save and restore them.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

STATE_BYTES = 2516  # a position, 624 words, and a spare normal number


def seeders_and_states() -> dict[str, tuple[Callable[[int], None], Any]]:
    """This thread's, by the module that they stand in for. Empty until numba is imported."""
    if not (helpers := sys.modules.get("numba._helperlib")):
        return {}
    addresses = {"random": helpers.rnd_get_py_state_ptr(), "numpy": helpers.rnd_get_np_state_ptr()}
    state = ctypes.c_char * STATE_BYTES
    return {
        name: (partial(helpers.rnd_seed, address), state.from_address(address))
        for name, address in addresses.items()
    }
