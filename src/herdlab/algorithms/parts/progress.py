"""When an evolution strategy should start again."""

import math

from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct

FLAT = 2.0**-45  # scores that differ by this share of their size count as equal
NARROWEST, WIDEST = 1e-15, 1e3  # deviations, in sides of the box


class Progress(Struct):
    noisy: bool
    record: float  # the standing of the best earlier start
    hopeless: float  # give up once the scores' spread is this share of the gap to `record`
    patience: float  # generations without a new best score or a new best median

    generations: int
    best: float
    best_median: float
    median: float
    spread: float
    stalled: int
    steadiness: float  # like `stalled`, but a lucky generation only halves it
    flat: int
    converged: bool
    over: bool

    def __init__(self, n: int, size: int, noisy: bool, record: float, hopeless: float) -> None:
        patience = 10 + 15 * n / size if noisy else 50 + 50 * n * math.sqrt(n) / size
        super().__init__(
            noisy=noisy,
            record=record,
            hopeless=hopeless,
            patience=patience,
            best=-math.inf,
            best_median=-math.inf,
        )

    def standing(self) -> float:
        return self.median if self.noisy else self.best

    @kernel(allocates=False)
    def observe(self, best: float, median: float, worst: float, deviation: float) -> None:
        """Take in a generation's scores, and the distribution's largest deviation."""
        self.generations, self.median = self.generations + 1, median
        improved = median > self.best_median or (best > self.best and not self.noisy)
        self.stalled = 0 if improved else self.stalled + 1
        self.steadiness = self.steadiness / 2 if improved else self.steadiness + 1
        self.best, self.best_median = max(self.best, best), max(self.best_median, median)
        self.flat = self.flat + 1 if best == worst or best - worst < FLAT * abs(best) else 0
        if best - median < math.inf:
            self.spread = max(best - median, 0.7 * self.spread)
        beaten = self.generations > 3 and self.spread < self.hopeless * (self.record - self.best)
        self.converged = self.flat > 2 or beaten or not NARROWEST < deviation < WIDEST
        self.over = self.converged or self.stalled > self.patience
