"""Delete the stored runs that no experiment file asks for any more, and old logs of runs."""

import shutil
import sys
from pathlib import Path

from herdlab.experiments.jobs import planning, project
from herdlab.experiments.reading.schema import ExperimentError
from herdlab.experiments.storage import store
from herdlab.experiments.storage.layout import RUN_LOGS, STORE


def prune(folder: Path) -> int:
    """A mistake in any experiment file under `folder` stops it before anything is deleted."""
    plans = list(map(planning.plan_of, project.experiment_files(folder).values()))
    used = {cell["key"] for plan in plans for cell in plan["cells"]}
    # If a library is not installed, its cells' keys are unknown, so all that used it are kept.
    missing = {library for plan in plans for library in planning.missing_libraries(plan)}
    deleted = 0
    for cell in STORE.glob("*/"):
        run = store.any_run(cell) if missing else None
        if cell.name in used or (run and missing & run.machine.keys()):
            store.delete_earlier_epochs(cell)
        else:
            shutil.rmtree(cell)
            deleted += 1
    shutil.rmtree(RUN_LOGS, ignore_errors=True)
    return deleted


if __name__ == "__main__":
    try:
        print(f"Cells deleted: {prune(Path(sys.argv[1]))}")
    except ExperimentError as error:
        sys.exit(str(error))
