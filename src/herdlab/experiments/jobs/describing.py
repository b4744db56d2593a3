"""What is stored with a run: its row of runs.csv, and the machine that made it."""

import json
import os
import platform
from functools import cache
from typing import Any

import llvmlite.binding
import numpy as np

from herdlab.experiments.storage.output import bit_string
from herdlab.result import Result


def row(seed: int, result: Result) -> dict[str, Any]:
    is_bits = result.point.dtype == np.uint8
    x = result.x if isinstance(result.x, dict) else result.point.tolist()
    return {
        "seed": seed,
        "value": float(result.value),
        "evaluations": int(result.evaluations),
        "generations": int(result.generations),
        "solution": bit_string(result.point) if is_bits else json.dumps(x),
        "noisy": bool(result.noisy),
        "standard_error": result.standard_error,
        "failures": int(result.failures),
    }


@cache
def machine() -> dict[str, Any]:
    return {
        "cpu": llvmlite.binding.get_host_cpu_name(),
        "compiled_for": os.environ.get("NUMBA_CPU_NAME", "native"),
        "system": " ".join((platform.system(), platform.machine(), *platform.libc_ver())).strip(),
        "python": platform.python_version(),
    }
