"""The verdict on a claim, from the share of its cases that hold."""

from collections.abc import Iterable

import pandas as pd

VERDICTS = "holds", "mostly holds", "mixed", "fails", "not tested"
HOLDS, MOSTLY, MIXED, FAILS, UNTESTED = VERDICTS
# The variants of HEA that the paper puts forward. It sums up its table with the first, and only
# these two solve Jump 10 there.
HEADLINE = "HEA-max-p", "HEA-min-p"


def verdict(cases: Iterable[bool]) -> str:
    """The verdicts stand for all cases, at least two thirds, over a third, and fewer."""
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
    """The cases of the variants that the paper puts forward."""
    return cases[cases.variant.isin(HEADLINE)]


def overall(cases: pd.DataFrame) -> str:
    """The verdict on all cases, but no better than that on either headline variant."""
    return max([verdict(cases.holds), *by_variant(headline(cases)).verdict], key=VERDICTS.index)
