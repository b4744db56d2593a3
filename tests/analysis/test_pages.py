"""The sections of the pages, on made-up results."""

import re
from pathlib import Path

import numpy as np
import pytest
from analysis.made_up import (
    AWKWARD,
    PUBLICATIONS,
    as_published,
    results,
    set_values,
    sweep_sizes,
    timed_to_target,
)
from matplotlib import get_data_path
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from herdlab.analysis.pages import comparisons, experiment, reproduction, scores
from herdlab.analysis.pages import page as pages
from herdlab.analysis.pages.page import Page
from herdlab.analysis.performance import anytime, measures
from herdlab.analysis.performance.scales import scales
from herdlab.analysis.performance.sweeps import swept
from herdlab.analysis.plots import experiment as plots
from herdlab.analysis.plots import style, swarm, sweeps

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
SECTIONS = "leaders summary_table distributions convergence running_times pairwise ranks times"


@pytest.fixture
def page_of(tmp_path):
    def page_of(made):
        page = Page(tmp_path, PUBLICATIONS)
        page.results = made
        return page

    return page_of


def sections(page):
    return "".join(getattr(experiment, section)(page) for section in SECTIONS.split())


def test_one_run_of_one_algorithm(page_of):
    shown = sections(page_of(results({("A", "f"): [1e-30]})))
    assert "1.00×10<sup>−30</sup>" in shown
    assert shown.count("nothing to compare") == 2


def test_awkward_labels_and_values(page_of, tmp_path):
    columns = {"<b>": [7, 7], "$x^{": [0, 1e-30], "_p": [np.inf, 1]}
    shown = sections(page_of(results({(a, p): columns[p] for a in AWKWARD for p in columns})))
    assert '<th scope="row">&lt;b&gt;</th>' in shown
    assert "<b>" not in shown
    assert not re.search(r"\bnan\b", shown)
    assert (
        len(list(tmp_path.glob("figures/*.pdf"))) == len(list(tmp_path.glob("figures/*.png"))) == 5
    )


def test_classes_targets_and_infeasible_runs_on_one_page(page_of):
    hits = {"hit": [[5, 9], [7, np.inf]], "missed": [[np.inf] * 2] * 2, "gap": [[5, 9], [7, 8]]}
    made = timed_to_target({(a, p): hits[p] for a in "AB" for p in hits})
    for facts in made.problems["gap"]["instances"].values():
        facts["target"] = None
    set_values(made, "B", "gap", -np.inf)
    shown = sections(page_of(made))
    assert "Classes among the problems: 3, with 6 instances in all." in shown
    assert "40<small>(44) 75%</small>" in shown and "∞<small>0% [0]</small>" in shown
    assert "<td>cannot tell<small>1-2-0</small>" in shown and "at least 7 instances" in shown
    assert not re.search(r"\bnan\b", shown)


def test_a_scaling_study_shows_its_exponents(page_of):
    hits = {"A": lambda n: [n**2] * 2, "B": lambda n: [np.inf] * 2}
    made = sweep_sizes(timed_to_target({(a, str(n)): hits[a](n) for a in hits for n in (2, 4, 8)}))
    shown = experiment.sweeps(page_of(made))
    assert "figures/scaling.pdf" in shown and "sweep_problems" not in shown
    assert "2.00<small>2.00 to 2.00; n = 2 to 8</small>" in shown and "fewer than two" in shown


def test_probes_and_time_limits_are_shown_only_where_they_are(page_of):
    made = results({(a, p): [1] for a in "AB" for p in "fg"})
    assert not experiment.recorded(page_of(made))
    assert "repeatable" not in experiment.leaders(page_of(made))
    made.records["B", "g", 0] = {"evaluations": np.array([5, 50]), "$heat/": np.array([9, 1])}
    made.problems["g"]["seconds"] = 2
    assert "figures/probe__heat_.png" in experiment.recorded(page_of(made))
    assert "On g, the algorithms are compared at equal time" in experiment.leaders(page_of(made))


def test_many_problems_turn_the_table_and_share_out_the_panels(page_of, tmp_path):
    page = page_of(results({(a, f"f{p}"): [p] for a in "AB" for p in range(130)}))
    assert experiment.summary_table(page).count('scope="col"') == 3
    drawn = []

    def draw(panels):
        drawn.extend(panels)
        return Figure((1, 1))

    panels = list(page.results.problems.items())
    shown = page.figures("many", panels, draw, "")
    assert drawn == panels[: pages.MOST_PANELS] and "the first 120 of 130" in shown
    assert shown.partition("<details>")[0].count("<img") == 1
    assert shown.count("<img") == len(list(tmp_path.glob("figures/many*.pdf"))) == 10


def test_too_few_runs_give_no_verdict(page_of):
    plain, masked = (as_published("table1", runs=3)[0] for _ in range(2))
    for problem in masked.problems.values():
        problem["mask"] = True
    found = comparisons.masks(page_of(masked), plain).finding
    assert found.verdict == "not tested" and "at least 8 runs" in found.evidence
    shown = comparisons.challenge(page_of(plain), "SA", "LS", wins=2, time_ratio=2)
    assert shown.count("not tested") == 2


def test_figures_name_every_algorithm_and_the_better_direction():
    made = results({(a, "f"): [1] for a in ["_a", "$", "HEA-spin-p"]}, ["f"])
    figure = plots.convergence(made, anytime.convergence(made), scales(made))
    assert figure.get_figwidth() == style.COLUMN
    names = [text.get_text() for text in figure.legends[0].get_texts()]
    assert names == ["_a", r"\$", r"HEA ($h^p_{\pm}$)"]
    assert figure.axes[0].get_title("left") == "f · lower is better"


def test_a_saved_figure_is_laid_out_and_keeps_its_title_clear_of_the_axis_factor(tmp_path):
    figure, (ax,) = style.panels(1, width=style.COLUMN)
    ax.plot([1e7, 2e7])
    title = ax.set_title("A title")
    ax.set_ylabel("A long label\nof two lines")
    style.save(figure, tmp_path / "figure")
    figure.draw_without_rendering()
    factor = ax.yaxis.get_offset_text()
    assert factor.get_text() == "1e7"
    assert not factor.get_window_extent().overlaps(title.get_window_extent())
    assert all(figure.bbox.contains(*corner) for corner in ax.get_tightbbox().corners())
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf  # embedded TrueType


def test_the_lean_font_has_every_character_of_the_original():
    lean, original = findfont("DejaVu Sans"), Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf")
    assert Path(lean).stat().st_size < original.stat().st_size
    assert get_font(lean).get_charmap() == get_font(original).get_charmap()


def test_the_swarms_landscape_is_the_function():
    made = results({("PSO", "f"): [1]}, ["f"])
    made.problems["f"] |= {"name": "rosenbrock", "n": 2, "parameters": {"n": 2}}
    made.records["PSO", "f", 0] = {"generation": np.array([0]), "positions": np.zeros((1, 3, 2))}
    paths = swarm.first_recorded(made)
    x, y = np.meshgrid(*[np.linspace(*paths.box, swarm.RESOLUTION)] * 2)
    assert np.allclose(paths.heights, 100 * (y - x**2) ** 2 + (1 - x) ** 2)


def test_an_algorithm_keeps_its_colour_and_shares_it_with_none():
    crowd = style.palette([*list(style.COLOURS)[:9], *AWKWARD])
    assert len(set(crowd.values())) == len(crowd)
    assert crowd["SA"] == style.palette(["mine", "SA"])["SA"]


@pytest.mark.parametrize(
    ("values", "x"), [([10, 0.1, 1], [0.1, 1, 10]), (["b", None, [1, 2]], [0, 1, 2])]
)
@pytest.mark.parametrize("side", ["algorithms", "problems"])
def test_a_sweep_is_drawn_against_its_parameter(side, values, x):
    cells = [(str(i), "other") if side == "algorithms" else ("other", str(i)) for i in range(3)]
    made = results({cell: [i, i + 1, 9] for i, cell in enumerate(cells)})
    for entry, value in zip(getattr(made, side).values(), values, strict=True):
        entry["sweep"] = {"label": "base", "values": {"p": value}}
    assert swept(made) == [(side, "p")]
    panels = sweeps.panels(made, measures.cells(made), side, "p")
    (line,) = sweeps.sweep(made, panels, side, "p").axes[0].lines
    assert line.get_xdata().tolist() == x
    assert line.get_ydata().tolist() == ([2, 3, 1] if values[0] == 10 else [1, 2, 3])


def test_the_findings_on_a_table_that_reproduces_and_one_that_does_not(page_of):
    made, _ = as_published("table1")
    made.algorithms = {label: made.algorithms[label] for label in ("SA", "LS", "HEA-max-p")}

    def findings():
        page = page_of(made)
        return reproduction.finding(page, ""), scores.win_draw_lose(page, page).finding

    table, score = findings()
    assert table.verdict == score.verdict == "holds"
    assert "4-2-5 against SA (published 4-2-5)" in score.evidence
    made.runs["value"] = -made.runs.value
    assert [found.verdict for found in findings()] == ["fails", "fails"]
    made.algorithms["HEA-max-p"]["population"] = 50
    assert findings()[1].verdict == "not tested"


def test_an_experiment_with_none_of_the_published_labels(page_of):
    page = page_of(results({("mine", "f"): [1]}, name="table1"))
    assert reproduction.finding(page, "").verdict == "not tested"
    assert reproduction.rank_finding(page).verdict == "not tested"
    assert scores.win_draw_lose(page, page).finding.verdict == "not tested"
    assert "No cell" in reproduction.side_by_side(page)
    assert "figures/published.png" in reproduction.intervals(page)


def test_masks_name_the_cells_that_change(page_of):
    plain, masked = (as_published("table1")[0] for _ in range(2))
    assert comparisons.masks(page_of(masked), plain).finding.verdict == "not tested"
    for problem in masked.problems.values():
        problem["mask"] = True
    masked.problems["LA"]["budget"] = 10
    set_values(masked, "SA", "LA", 1)
    assert comparisons.masks(page_of(masked), plain).finding.verdict == "holds"
    assert "&lt;sup" not in comparisons.masks(page_of(masked), plain).support
    set_values(masked, "SA", "SC", 9)
    found = comparisons.masks(page_of(masked), plain).finding
    assert found.verdict == "fails"
    assert "1 of 90" in found.evidence
    assert "SA on SC ▼" in found.evidence


@pytest.mark.parametrize(("new", "old", "verdict"), [("A", "B", "holds"), ("B", "A", "fails")])
def test_a_challenge(page_of, new, old, verdict):
    made = results({(a, p): np.arange(8) + 10 * (a == "A") for a in "AB" for p in "fg"})
    made.timings.loc[made.timings.algorithm == "B", "seconds"] *= 3
    shown = comparisons.challenge(page_of(made), new, old, wins=2, time_ratio=2)
    assert shown.count(f'class="verdict {verdict}"') == 4
    assert comparisons.duel(page_of(made), new, old).count("better" if new == "A" else "worse") == 3
