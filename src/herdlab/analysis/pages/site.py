"""The pages as a site. Links lead only to pages that exist, so each run lays them anew."""

import json
import re
from pathlib import Path
from typing import Any

from markupsafe import Markup

from herdlab.analysis.pages.blocks import TEMPLATES
from herdlab.experiments.output import write_text

REPORT = "report"
_HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)(?:<a class="anchor-link"|</h2>)')


def add(folder: Path, body: str, summary: str) -> None:
    """Keep a page's content in page.json, and write its index.html."""
    about = {"title": "Do the published results reproduce?", "description": ""}
    if folder.name != REPORT:
        stored = json.loads((folder / "provenance.json").read_bytes())
        about = {key: stored[key] for key in about}
    write_text(json.dumps(about | {"body": body, "summary": summary}), folder / "page.json")
    _write(folder, _pages(folder.parent))


def link(results: Path, names: list[str]) -> None:
    """Bring the links of every page up to date. `names` are the experiments that still exist."""
    pages = {name: page for name, page in _pages(results).items() if name in [REPORT, *names]}
    for name in pages:
        _write(results / name, pages)


def _pages(results: Path) -> dict[str, dict[str, Any]]:
    pages = {}
    for path in sorted(results.glob("*/page.json"), key=lambda p: (p.parent.name != REPORT, p)):
        try:
            pages[path.parent.name] = json.loads(path.read_bytes())
        except FileNotFoundError:  # another job has just begun to rebuild it
            continue
    return pages


def _write(folder: Path, pages: dict[str, dict[str, Any]]) -> None:
    page, index = pages[folder.name], folder / "index.html"
    sections = [(anchor, Markup(title)) for anchor, title in _HEADING.findall(page["body"])]
    text = TEMPLATES.get_template("page.html").render(
        name=folder.name, page=page, pages=pages, sections=sections, report=REPORT
    )
    if not index.exists() or index.read_bytes() != text.encode():
        write_text(text, index)
