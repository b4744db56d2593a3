"""The pages as a site. Links lead only to pages that exist, so each run lays them anew."""

import json
import re
import shlex
import textwrap
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from markupsafe import Markup

from herdlab.analysis.pages.templating import TEMPLATES
from herdlab.experiments.storage.output import write_text

REPORT = "report"
MARKS = ".receipts/outdated.json"
_HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)(?:<a class="anchor-link"|</h2>)')


def add(folder: Path, body: str, summary: str) -> None:
    """Keep a page's content in page.json."""
    # The report's summary is its opening, which it has if it tests a published table.
    title = "Do the published results reproduce?" if summary else "Report"
    about = {"title": title, "description": ""}
    if folder.name != REPORT:
        stored = json.loads((folder / "provenance.json").read_bytes())
        about = {key: stored[key] for key in about}
    page = about | {"body": body, "summary": summary}
    write_text(json.dumps(page), folder / "page.json")


def link_one(folder: Path) -> None:
    """Write a page's index.html."""
    _write(folder, _pages(folder.parent), outdated=())


def closing_words(results: Path, names: Collection[str]) -> str:
    """For the terminal: what the report has found, if it is among the pages, and where they are."""
    pages = {name: page for name, page in _pages(results).items() if name in names}
    first = re.search(r"<p\b.*?</p>", pages[REPORT]["summary"], re.S) if REPORT in pages else None
    found = [textwrap.fill(Markup(first[0]).striptags(), 100), ""] if first else []
    return "\n".join([*found, *(f"Open {results / name / 'index.html'}" for name in pages)])


def marked(results: Path) -> list[str]:
    """The pages that were out of date when the links were last laid."""
    return json.loads((results / MARKS).read_bytes()) if (results / MARKS).exists() else []


def link(results: Path, names: list[str], outdated: Collection[str] = ()) -> None:
    """Bring the links of every page up to date. `names` are the experiments that still exist."""
    pages = {name: page for name, page in _pages(results).items() if name in [REPORT, *names]}
    for name in pages:
        _write(results / name, pages, outdated)
    if pages:
        write_text(json.dumps(list(outdated)), results / MARKS)


def _pages(results: Path) -> dict[str, dict[str, Any]]:
    pages = {}
    for path in sorted(results.glob("*/page.json"), key=lambda p: (p.parent.name != REPORT, p)):
        with suppress(FileNotFoundError):  # another job has just begun to rebuild it
            pages[path.parent.name] = json.loads(path.read_bytes())
    return pages


def _write(folder: Path, pages: dict[str, dict[str, Any]], outdated: Collection[str]) -> None:
    page, index = pages[folder.name], folder / "index.html"
    sections = [(anchor, Markup(title)) for anchor, title in _HEADING.findall(page["body"])]
    remedies = {name: f"snakemake --cores all {shlex.quote(name)}" for name in outdated}
    text = TEMPLATES.get_template("page.html").render(
        name=folder.name,
        page=page,
        pages=pages,
        sections=sections,
        report=REPORT,
        remedies=remedies,
    )
    if not index.exists() or index.read_bytes() != text.encode():
        write_text(text, index)
