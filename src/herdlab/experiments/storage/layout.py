"""Where the workflow keeps its files. Snakemake needs this at each start, so it imports little."""

from pathlib import Path

RESULTS = Path("results")
RUNS, PROVENANCE, DETAILS = RESULT_FILES = ["runs.csv", "provenance.json", "details.npz"]
REFERENCE = RESULTS / "reference"
STORE = RESULTS / ".store"
RECEIPTS = RESULTS / ".receipts"

DOWNLOADS = Path("downloads")
RUN_LOGS = Path("logs/run")
SNAKEMAKE = Path(".snakemake")
SCRATCH = SNAKEMAKE / "herdlab"
JOBS = SCRATCH / "jobs"


def paths(name: str, files: list[str]) -> list[str]:
    """The paths of these files of results/NAME."""
    return [str(RESULTS / name / file) for file in files]
