"""Where compiled kernels are kept. This is a module of its own so that it needs no numba."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("HERDLAB_CACHE") or platformdirs.user_cache_path("herdlab"))
