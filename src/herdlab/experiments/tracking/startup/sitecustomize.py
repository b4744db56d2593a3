"""Starts the observer in a Python that observed code has started, which finds this on its path."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_here = Path(__file__).resolve().parent
sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != _here]

# That Python may have no herdlab of its own, and may be an older one.
if "HERDLAB_OBSERVER" in os.environ and sys.hexversion >= 0x030B0000:
    sys.path.insert(0, str(_here.parents[3]))
    try:
        from herdlab.experiments.tracking import hooks
    finally:
        del sys.path[0]
    hooks.start()

# This file hides the system's own of the same name, which must still run.
_this = sys.modules.pop(__name__)
with suppress(ImportError):
    __import__(__name__)
sys.modules.setdefault(__name__, _this)
