from typing import ClassVar

import numpy as np
from numba import njit
from pydantic import Field

import herdlab


class Threshold(herdlab.Algorithm):
    """Flip one bit, and keep the flip unless it loses more than a threshold."""

    threshold: float = Field(4, ge=0, description="The largest loss that is kept.")

    probes: ClassVar = {"kept": "the share of the last n flips that were kept"}

    def search(self, evaluator: herdlab.Evaluator) -> None:
        kept = np.zeros(evaluator.n)
        evaluator.watch(kept=kept.mean)
        walk(evaluator.tally, evaluator.new_point(), self.threshold, kept)


@njit
def walk(tally: herdlab.Tally, x: np.ndarray, threshold: float, kept: np.ndarray) -> None:
    tally.random.bits(x)
    current = tally.start(x)
    while tally.running:
        tally.end_generation()
        for step in range(len(x)):
            tried = tally.try_flip(tally.random.below(len(x)))
            kept[step] = tried >= current - threshold
            if kept[step]:
                tally.commit()
                current = tried
