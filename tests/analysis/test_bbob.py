import math

import pytest
from analysis.made_up import PUBLICATIONS, results

from herdlab.analysis.pages import bbob as sections
from herdlab.analysis.pages.page import Page
from herdlab.analysis.performance import bbob


@pytest.fixture
def made():
    """On F1, both always get within 0.01; on F15, only within 10; on F24, nowhere."""
    traces = {
        ("A", "F1", 0): [(1, 1000), (10, 7.009), (50, 7)],
        ("A", "F1", 1): [(1, 1000), (20, 7)],
        ("B", "F1", 0): [(1, 1000), (40, 7.009)],
        ("B", "F1", 1): [(5, 8), (80, 7)],
        ("A", "F15", 0): [(30, 16)],
        ("A", "F15", 1): [(10, 16)],
        ("B", "F15", 0): [(10, 16), (99, 7)],
        ("B", "F15", 1): [(10, 16)],
    } | {(a, "F24", seed): [(1, 200)] for a in "AB" for seed in (0, 1)}
    values = {(a, p): [traces[a, p, seed][-1][1] for seed in (0, 1)] for a, p, _ in traces}
    made = results(values, minimize=["F1", "F15", "F24"], traces=traces)
    for label, problem in made.problems.items():
        problem |= {"optimum": 7, "parameters": {"suite": "bbob", "function": int(label[1:])}}
    return made


def test_savings_count_at_the_hardest_target_that_both_always_reach(made):
    groups = bbob.by_group(bbob.first_hits(made))
    found = [bbob.saving(hits, "A", "B") for hits in groups.values()]
    assert found == pytest.approx([4, 0.5, math.nan, math.sqrt(2)], nan_ok=True)


def test_the_sections_show_them(made, tmp_path):
    page = Page(tmp_path, PUBLICATIONS)
    page.results = made
    assert "B needs 1.41 times" in sections.headline(page, "A", "B")
    assert f"A reaches {(2 * 51 + 2 * 6) / (6 * 51):.0%}" in sections.headline(page, "A", "B")
    assert "4.00×" in sections.savings(page, "B")
    assert "ecdf_by_group" in sections.groups(page)
    assert "200" in sections.companion(page)
    assert sections.headline(page, "A", "absent") == sections.NO_RUNS
