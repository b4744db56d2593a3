"""How algorithms rank over all the problems of an experiment."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from herdlab.analysis.performance import summary
from herdlab.analysis.statistics import rank_tests
from herdlab.analysis.statistics.significance import ALPHA, PAIR


@dataclass(frozen=True)
class Ranking:
    mean_ranks: pd.Series  # best (lowest) first
    tests: pd.DataFrame  # a sign test for each pair, with Holm's correction in `p_holm`
    friedman_p: float  # NaN with fewer than three algorithms or two problems

    def cliques(self) -> list[tuple[float, float]]:
        """The bars of a critical-difference diagram, as spans of mean ranks.

        Two algorithms that lie in no common span differ significantly.
        """
        ranks, alike = self.mean_ranks, self.tests[self.tests.p_holm >= ALPHA]
        ends = alike.opponent.map(ranks).groupby(alike.algorithm.map(ranks)).max()
        return list(ends[ends > ends.cummax().shift(fill_value=0)].items())


def rank_algorithms(merit: pd.DataFrame) -> Ranking:
    """Rank and test the algorithms, two or more, of a grid of merits."""
    ranks, rows = summary.mean_ranks(merit), []
    for pair in combinations(ranks.index, 2):
        outcomes = summary.outcomes(merit, *pair)
        wins, losses = (outcomes > 0).sum(), (outcomes < 0).sum()
        rows.append((*pair, wins, losses, rank_tests.sign_test(wins, losses)))
    tests = pd.DataFrame(rows, columns=[*PAIR, "wins", "losses", "p"])
    enough = merit.shape[0] >= 3 and merit.shape[1] >= 2
    friedman_p = rank_tests.friedman(merit.rank().to_numpy()) if enough else np.nan
    return Ranking(ranks, tests.assign(p_holm=rank_tests.holm(tests.p)), friedman_p)
