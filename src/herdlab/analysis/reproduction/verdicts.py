"""One word for a statement, from the cases in which it was put to the test."""

from collections.abc import Iterable

import pandas as pd

VERDICTS = "holds", "mostly holds", "mixed", "fails", "not tested"
HOLDS, MOSTLY, MIXED, FAILS, UNTESTED = VERDICTS
# The paper sums up its table with the first. Only these two solve Jump 10 there, and only they
# have a time of divergence of their own.
HEADLINE = "HEA-max-p", "HEA-min-p"


def verdict(cases: Iterable[bool]) -> str:
    """One word for the share of cases that hold: all, two thirds, over a third, or fewer."""
    cases = list(cases)
    held, count = sum(cases), len(cases)
    if not count:
        return UNTESTED
    if held == count:
        return HOLDS
    return MOSTLY if 3 * held >= 2 * count else MIXED if 3 * held > count else FAILS


def by_variant(cases: pd.DataFrame) -> pd.DataFrame:
    """For cases with a `variant` and `holds`: each variant's `held`, `count` and `verdict`."""
    holds = cases.groupby("variant", sort=False).holds
    return holds.agg(held="sum", count="size").assign(verdict=[verdict(own) for _, own in holds])


def headline(cases: pd.DataFrame) -> pd.DataFrame:
    return cases[cases.variant.isin(HEADLINE)]


def overall(cases: pd.DataFrame) -> str:
    """The verdict on all cases, but no better than that on either headline variant."""
    return max([verdict(cases.holds), *by_variant(headline(cases)).verdict], key=VERDICTS.index)
