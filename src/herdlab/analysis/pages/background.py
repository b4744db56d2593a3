"""What a reader needs to know: the functions, the algorithms, the limits and the methods."""

import inspect
from collections.abc import Sequence

from herdlab.analysis.notation import html
from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.blocks import Html, conjoined, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.reproduction import plain_herding


def passage(name: str) -> Html:
    """An explanation from templates/passages.html, which several notebooks may show."""
    return blocks.macro(name, template="passages.html")


def folded_rule() -> Html:
    return blocks.fold("How a cell gets its verdict", passage("rule"))


def _terms(rows: Sequence[tuple[str, str]]) -> Html:
    return blocks.macro("terms", rows, template="report.html")


def _limit(problem: dict) -> str:
    units = {"budget": "evaluations", "generations": "generations"}
    return " or ".join(f"{problem[key]:,} {unit}" for key, unit in units.items() if problem[key])


def setup(page: Page) -> Html:
    """The numbers of runs and their limits, as they were run."""
    results = page.results
    limits: dict[str, list[str]] = {}
    for label, problem in results.problems.items():
        limits.setdefault(_limit(problem), []).append(html(label))
    usual, *others = sorted(limits, key=lambda limit: -len(limits[limit]))
    return text(
        "<p>Each of {} algorithms ran {} times on each of {} functions, for {}{}. A cell of the "
        "table is the {} of the best values that its runs found.</p>",
        len(results.algorithms),
        results.runs.seed.nunique(),
        len(results.problems),
        usual,
        Html().join(text(" ({} on {})", limit, conjoined(limits[limit])) for limit in others),
        page.publication.statistic,
    )


def functions(page: Page) -> Html:
    rows = []
    for label, problem in page.results.problems.items():
        title = page.publication.problems.get(label, {}).get("title")
        about = page.publication.problems.get(label, {}).get("about", "")
        sense = "maximised" if problem["maximize"] else "minimised"
        facts = f"{problem['n']} {problem['kind']}, {sense}"
        name = text("<b>{}</b>, ", title) if title else ""
        rows.append((html(label), text("{}{}. {}", name, facts, about)))
    return _terms(rows)


def algorithms(page: Page) -> Html:
    labels = [label for label in page.results.algorithms if label in page.publication.algorithms]
    return _terms([(html(k), page.publication.algorithms[k].get("about", "")) for k in labels])


def herding_listing() -> Html:
    return text('<pre class="listing">{}</pre>', inspect.getsource(plain_herding.herding))
