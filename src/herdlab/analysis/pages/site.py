"""The pages as one site.

A page's notebooks yield its content, page.json. Its index.html adds what depends on the other
pages: the links to them, and the marks of those that are out of date. So every index.html is made
here, from the contents of all pages.
"""

import json
import re
import shlex
import textwrap
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from markupsafe import Markup

from herdlab.analysis.pages.templating import TEMPLATES
from herdlab.experiments.storage.layout import PROVENANCE, RESULTS
from herdlab.experiments.storage.output import write_text

REPORT = "report"
CONTENT, INDEX = "page.json", "index.html"
_HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)(?:<a class="anchor-link"|</h2>)')


def save_content(folder: Path, body: str, summary: str) -> None:
    # The report has a summary only if it tests a published table.
    title = "Do the published results reproduce?" if summary else "Report"
    about = {"title": title, "description": ""}
    if folder.name != REPORT:
        stored = json.loads((folder / PROVENANCE).read_bytes())
        about = {key: stored[key] for key in about}
    write_text(json.dumps(about | {"body": body, "summary": summary}), folder / CONTENT)


def contents(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The content of each of these pages that has been rendered, with the report first."""
    found = {}
    for name in sorted(names, key=lambda name: (name != REPORT, name)):
        with suppress(FileNotFoundError, ValueError):  # a damaged one is rendered again
            found[name] = json.loads((RESULTS / name / CONTENT).read_bytes())
    return found


def as_html(pages: dict[str, dict[str, Any]], outdated: Collection[str]) -> dict[str, str]:
    """The text of each page's index.html."""
    remedies = {name: f"snakemake --cores all {shlex.quote(name)}" for name in outdated}
    return {
        name: TEMPLATES.get_template("page.html").render(
            name=name,
            page=page,
            pages=pages,
            sections=[(anchor, Markup(title)) for anchor, title in _HEADING.findall(page["body"])],
            report=REPORT,
            remedies=remedies,
        )
        for name, page in pages.items()
    }


def differing(texts: dict[str, str]) -> dict[Path, str]:
    """The files that do not hold their text yet."""
    files = {RESULTS / name / INDEX: text for name, text in texts.items()}
    return {
        f: text for f, text in files.items() if not f.exists() or f.read_bytes() != text.encode()
    }


def closing_words(names: Iterable[str]) -> str:
    """For the terminal: the report's verdicts, if it is among the pages, and the pages' paths."""
    pages = contents(names)
    first = re.search(r"<p\b.*?</p>", pages[REPORT]["summary"], re.S) if REPORT in pages else None
    verdicts = [textwrap.fill(Markup(first[0]).striptags(), 100), ""] if first else []
    return "\n".join([*verdicts, *(f"Open {RESULTS / name / INDEX}" for name in pages)])
