"""The names of the result files. Snakemake needs them at each start, so this imports no library."""

from pathlib import Path

RESULTS = Path("results")
RUNS, PROVENANCE, DETAILS = RESULT_FILES = ["runs.csv", "provenance.json", "details.npz"]


def paths(name: str, files: list[str]) -> list[str]:
    """The files of results/NAME, as Snakemake wants them."""
    return [str(RESULTS / name / file) for file in files]
