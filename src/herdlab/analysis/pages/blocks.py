"""The building blocks of a page. They escape any text that is not `Html` already."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from herdlab.analysis.notation import html_numbers, number
from herdlab.analysis.pages.templating import TEMPLATES
from herdlab.analysis.reproduction.verdicts import UNTESTED


class Html(Markup):
    """Markup that a notebook displays."""

    def _repr_html_(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Finding:
    """A claim with our verdict, a few sentences of evidence, and a link to its section."""

    claim: str
    verdict: str
    evidence: str
    link: str = ""


@dataclass(frozen=True)
class Claim:
    """A finding with the figures and tables behind it."""

    finding: Finding
    support: str = ""

    def _repr_html_(self) -> str:
        return str(findings(replace(self.finding, link="")) + self.support)


@dataclass(frozen=True)
class TableCell:
    text: str
    style: str = ""  # CSS classes
    below: str = ""  # a second, smaller line
    hint: str = ""  # shown when the pointer rests on the cell


def untested(claim: str, link: str = "") -> Claim:
    return Claim(Finding(claim, UNTESTED, "No run has the settings that it is about.", link))


def macro(name: str, *arguments: Any, template: str = "blocks.html") -> Html:
    """One of the macros of a file in templates/."""
    return Html(getattr(TEMPLATES.get_template(template).module, name)(*arguments))


def text(template: str, *arguments: Any) -> Html:
    """`template` is HTML; the arguments that fill its {} are escaped."""
    return Html(template).format(*arguments)


def listing(items: Iterable[str], most: int = 6) -> Html:
    """Items with commas between them. A long list ends after `most`, with "and 5 more"."""
    items = list(items)
    if len(items) > most + 1:
        items[most:] = [f"and {len(items) - most} more"]
    return Html(", ").join(items) or Html("none")


def conjoined(items: Iterable[str]) -> Html:
    """All the items, as in "a, b and c"."""
    *first, last = list(items) or ["none"]
    return text("{} and {}", Html(", ").join(first), last) if first else text("{}", last)


def tone(outcome: float) -> str:
    """The style of a cell that is better (above 0), worse (below 0) or neither."""
    return "better" if outcome > 0 else "worse" if outcome < 0 else ""


def shown_number(value: float) -> Html:
    return Html(html_numbers(number(value)))


def p_value(p: float) -> Html:
    return text("p = {}", html_numbers(f"{p:.2g}"))


def stack(*blocks: str) -> Html:
    """Blocks one below the other."""
    return Html("\n").join(blocks)


def note(content: str) -> Html:
    return text('<p class="note">{}</p>', content)


def fold(summary: str, content: str) -> Html:
    """Content that is hidden until the reader clicks on its summary."""
    return text("<details><summary>{}</summary>{}</details>", summary, content)


def links(files: Iterable[str]) -> Html:
    return Html(" · ").join(text('<a href="{0}">{0}</a>', file) for file in files)


def findings(*found: Finding) -> Html:
    return macro("findings", found)


def table(head: Iterable[str], rows: Iterable[Iterable[Any]], caption: str = "") -> Html:
    """Rows of texts or `TableCell`s; the first of each names the row."""
    cells = [
        [cell if isinstance(cell, TableCell) else TableCell(cell) for cell in row] for row in rows
    ]
    return macro("table", list(head), cells, caption)
