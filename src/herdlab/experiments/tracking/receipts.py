"""Whether a table, an export or a page is up to date.

The step that makes it leaves a receipt: a checksum of its instructions, what it used, and the
files that it made. File times play no part.
"""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from herdlab.experiments.storage.output import write_text
from herdlab.experiments.tracking import observer
from herdlab.experiments.tracking.dependencies import Dependencies, Present, origin
from herdlab.experiments.tracking.observations import Observations

FOLDER = Path("results/.receipts")


def path(step: str, name: str) -> Path:
    return FOLDER / name / f"{step}.json"


def is_current(receipt: Path, state: str, present: Present) -> bool:
    try:
        kept = json.loads(receipt.read_bytes())
    except (OSError, ValueError):
        return False
    return (
        kept["state"] == state
        and all(Path(file).exists() for file in kept["made"])
        and not present.changed(kept["used"], kept["origin"])
    )


def write(receipt: Path, state: str, used: Dependencies, outputs: list[Path]) -> None:
    made = [str(file) for output in outputs for file in [output, *output.rglob("*")]]
    kept = {"state": state, "used": used, "origin": origin(Path.cwd()), "made": made}
    write_text(json.dumps(kept), receipt)


@contextmanager
def observed(receipt: Path, state: str, outputs: list[Path], present: Present) -> Iterator[None]:
    """Write the receipt if the block succeeds, with all that it and its children have used."""
    receipt.unlink(missing_ok=True)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=receipt.parent.absolute(), suffix=".log") as log:
        with observer.observing(Path(log.name), present.project, present.ignored):
            yield
        seen = Observations([Path(log.name)], present)
    present.note_products(seen.products())
    write(receipt, state, seen.dependencies(), outputs)
