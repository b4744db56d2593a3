"""Files that runs read and then rewrite, such as a simulator's settings or a cache of values.

Their bytes change all the time, so runs depend instead on how often the user has edited them. An
edit is noticed when the file differs from the state in which the last workflow left it.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from herdlab.experiments.storage.layout import STORE
from herdlab.experiments.storage.output import write_text
from herdlab.experiments.tracking import states

FILE = STORE / "rewritten.json"
"""For each file its `edits`, and the state that it was `left` in unless a workflow is running."""


def edits(project: Path, name: str) -> int:
    """Deleting the file does not count, since results do not change when a cache is cleared."""
    entry = _entries(project).get(name, {"edits": 0})
    edited = "left" in entry and states.of_file(project / name) not in (None, entry["left"])
    return int(entry["edits"] + edited)


def begin(project: Path) -> None:
    _save(project, {name: {"edits": edits(project, name)} for name in _entries(project)})


def end(project: Path, names: Iterable[str]) -> None:
    left = {n: {"edits": edits(project, n), "left": states.of_file(project / n)} for n in names}
    _save(project, left)


def _entries(project: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads((project / FILE).read_bytes()))
    return {}


def _save(project: Path, entries: dict[str, Any]) -> None:
    if entries:
        write_text(json.dumps(entries), project / FILE)
