"""Results that were copied in from elsewhere, with any file times, are never taken for current."""

import os
import shutil
import time

import pytest


@pytest.mark.parametrize("date", [0, time.time() + 86400], ids=["1970", "tomorrow"])
def test_results_of_any_date_are_renewed_without_snakemakes_records(workspace, finished, date):
    shutil.copytree(finished / "results", workspace / "results", dirs_exist_ok=True)
    for file in (workspace / "results/tiny").iterdir():
        os.utime(file, (date, date))
    assert "Nothing to be done" in workspace.snakemake()
    workspace.experiment(workspace.text.replace("runs: 3", "runs: 2"))
    workspace.snakemake()
    assert set(workspace.results().runs.seed) == {0, 1}

    # An older copy of the folder takes its place, with the times that it had.
    shutil.copytree(finished / "results/tiny", workspace / "results/tiny", dirs_exist_ok=True)
    assert workspace.computed() == []
    assert set(workspace.results().runs.seed) == {0, 1}
