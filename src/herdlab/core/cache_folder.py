"""Where compiled kernels are kept. It stands apart so that it can be asked without numba."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("HERDLAB_CACHE") or platformdirs.user_cache_path("herdlab"))
