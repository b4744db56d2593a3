"""What a run gives back."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Result:
    x: Any
    """The best solution, or under noise the recommended one, as the function gets it."""
    point: np.ndarray
    """The same for storing: uint8 bits, or float64 coordinates in the problem's box."""
    value: float
    """Its value, free of added noise. A noisy function's comes from fresh samples."""
    evaluations: int
    generations: int
    """Complete generations after the initial one."""
    trace: np.ndarray
    """A row (evaluation, value) for each change of the reported value."""
    records: dict[str, np.ndarray]
    """The probes named in `record`, with the `generation` and `evaluations` of each snapshot."""
    standard_error: float | None = None
    """Of `value`, if that is the mean of several samples."""
    noisy: bool = False
    """The function was declared noisy, or found to be."""
    failures: int = 0
    """Evaluations that failed, and counted as worst."""
    repeatable: bool = True
    """False for a run with `seconds`, which depends on the machine's speed."""

    def __repr__(self) -> str:
        error = "" if self.standard_error is None else f" ± {self.standard_error:.2g}"
        failures = f", of which {self.failures} failed" if self.failures else ""
        return f"<result: {self.value}{error} after {self.evaluations} evaluations{failures}>"
