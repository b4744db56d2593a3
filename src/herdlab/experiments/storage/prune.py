"""Delete the stored runs that no experiment file asks for any more."""

import shutil
import sys
from pathlib import Path

from herdlab.experiments.jobs import project
from herdlab.experiments.reading import experiment
from herdlab.experiments.reading.schema import ExperimentError
from herdlab.experiments.storage import store


def prune(folder: Path) -> int:
    """A mistake in any experiment file under `folder` stops it before anything is deleted."""
    files = project.experiment_files(folder).values()
    used = {cell.key for file in files for cell in experiment.read(file).cells}
    unused = [cell for cell in store.FOLDER.glob("*/") if cell.name not in used]
    for cell in unused:
        shutil.rmtree(cell)
    return len(unused)


if __name__ == "__main__":
    try:
        print(f"Cells deleted: {prune(Path(sys.argv[1]))}")
    except ExperimentError as error:
        sys.exit(str(error))
