"""Records snapshots of an algorithm's probes: functions that read its state during a run."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from herdlab.core.limits import UNLIMITED, check_size

MAX_SNAPSHOTS = 1024


class Recorder:
    """Records every generation at first, and halves its rate whenever it has too many snapshots."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.probes: dict[str, Callable[[], Any]] = {}
        self._snapshots: list[dict[str, Any]] = []
        self._stride = 1

    def snapshot(self, generation: int, evaluations: int) -> int:
        """Record this generation if it is due, and return the next one that is."""
        if not self.names:
            return UNLIMITED
        if len(self._snapshots) == MAX_SNAPSHOTS:
            del self._snapshots[1::2]
            self._stride *= 2
        if generation % self._stride == 0:
            readings = {name: self._read(name) for name in self.names}
            size = sum(reading.nbytes for reading in readings.values())
            check_size("the records", size * (len(self._snapshots) + 1))
            self._snapshots.append(
                {"generation": generation, "evaluations": evaluations} | readings
            )
        return (generation // self._stride + 1) * self._stride

    def _read(self, name: str) -> np.ndarray:
        if name in ("generation", "evaluations"):
            raise ValueError(f"the records have a column {name!r} already: rename that probe")
        if name not in self.probes:
            raise ValueError(f"before its first generation ends, call evaluator.watch({name}=...)")
        reading = np.array(self.probes[name]())
        if reading.dtype.kind not in "biufc":
            raise ValueError(f"the probe {name!r} should give numbers, not {reading!s:.60}")
        if self._snapshots and reading.shape != (shape := self._snapshots[0][name].shape):
            raise ValueError(f"the probe {name!r} changed its shape, {shape} to {reading.shape}")
        return reading

    def records(self) -> dict[str, np.ndarray]:
        names = ["generation", "evaluations", *self.names] if self.names else []
        return {name: np.array([row[name] for row in self._snapshots]) for name in names}
