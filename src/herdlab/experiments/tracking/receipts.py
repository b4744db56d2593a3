"""Whether an experiment's results, its exports or a page are up to date.

The step that makes them leaves a receipt, like a compiler's dependency file. It holds the step's
`state`, which is a checksum of its code and settings, what the step has read, and the files that
it has made. Receipts lie in results/, so that they are copied along with what they describe.
"""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from herdlab.experiments.storage.layout import RECEIPTS, RESULTS
from herdlab.experiments.storage.output import write_text
from herdlab.experiments.tracking import hooks, states
from herdlab.experiments.tracking.dependencies import Dependencies, Present, origin
from herdlab.experiments.tracking.observations import Observations


def is_current(step: str, name: str, state: str, present: Present) -> bool:
    try:
        kept = json.loads(_path(step, name).read_bytes())
    except (OSError, ValueError):
        return False
    return (
        kept["state"] == state
        and all(Path(file).exists() for file in kept["made"])
        and not present.changed(kept["used"], kept["origin"])
    )


@contextmanager
def renewing(step: str, name: str, state: str, files: list[str]) -> Iterator[Dependencies]:
    """The block makes these files of results/NAME, and enters what it uses in the yielded dict.

    There is no receipt while it runs, or after it has failed.
    """
    _path(step, name).unlink(missing_ok=True)
    used: Dependencies = {}
    yield used
    outputs = [RESULTS / name / file for file in files]
    made = [str(file) for output in outputs for file in [output, *output.rglob("*")]]
    # Nobody edits these by hand, so other bytes mean damage, or a copy of other results.
    used |= {f"file:{file}": states.of_file(file) for file in outputs if file.suffix == ".json"}
    kept = {"state": state, "used": used, "origin": origin(Path.cwd()), "made": made}
    write_text(json.dumps(kept), _path(step, name))


@contextmanager
def observed(step: str, name: str, state: str, files: list[str]) -> Iterator[None]:
    """As `renewing`, but what the block and its child processes use is found by watching them."""
    present = Present.in_job()
    RECEIPTS.mkdir(parents=True, exist_ok=True)
    with (
        renewing(step, name, state, files) as used,
        tempfile.NamedTemporaryFile(dir=RECEIPTS.absolute(), suffix=".log") as log,
    ):
        with hooks.observing(Path(log.name), present.project, present.ignored):
            yield
        seen = Observations([Path(log.name)], present)
        present.note_products(seen.products())
        used |= seen.dependencies()


def _path(step: str, name: str) -> Path:
    return RECEIPTS / name / f"{step}.json"
