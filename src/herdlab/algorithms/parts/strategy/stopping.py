"""When one start of an evolution strategy should end, so that the next can begin."""

import math

from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct

TIE = 2.0**-45  # scores that differ by this share of their size count as equal
NARROWEST, WIDEST = 1e-15, 1e3  # standard deviations, in sides of the box


class Stopping(Struct):
    noisy: bool
    record: float  # the best `result` of the earlier starts
    give_up_share: float  # stop once the scores' spread is this share of the gap to `record`
    patience: float  # stop after this many generations without improvement

    generations: int
    best: float
    best_median: float
    median: float
    spread: float  # from the median to the best score, in recent generations
    stalled: int  # generations since the best score or the best median improved
    averaging: float  # generations to average the mean over under noise; an improvement halves it
    flat: int  # generations in a row in which three quarters of the samples tied for the best
    converged: bool
    over: bool

    def __init__(self, n: int, size: int, noisy: bool, record: float, give_up_share: float) -> None:
        patience = 10 + 15 * n / size if noisy else 50 + 50 * n * math.sqrt(n) / size
        super().__init__(
            noisy=noisy,
            record=record,
            give_up_share=give_up_share,
            patience=patience,
            best=-math.inf,
            best_median=-math.inf,
        )

    def result(self) -> float:
        """The score that this start has reached. Under noise, the best one is mostly luck."""
        return self.median if self.noisy else self.best

    @kernel(allocates=False)
    def observe(self, best: float, median: float, lower_quartile: float, deviation: float) -> None:
        """Take in a generation's scores, and the distribution's largest deviation."""
        self.generations, self.median = self.generations + 1, median
        improved = median > self.best_median or (best > self.best and not self.noisy)
        self.stalled = 0 if improved else self.stalled + 1
        self.averaging = self.averaging / 2 if improved else self.averaging + 1
        self.best, self.best_median = max(self.best, best), max(self.best_median, median)
        # On a plateau some samples nearly always fall off it, so waiting for all to tie is slow.
        tied = best == lower_quartile or best - lower_quartile < TIE * abs(best)
        self.flat = self.flat + 1 if tied else 0
        if best - median < math.inf:
            self.spread = max(best - median, 0.7 * self.spread)
        gap = self.record - self.best
        beaten = self.generations > 3 and self.spread < self.give_up_share * gap
        self.converged = self.flat >= 2 or beaten or not NARROWEST < deviation < WIDEST
        self.over = self.converged or self.stalled > self.patience
