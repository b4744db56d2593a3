from pathlib import Path

import numpy as np
import pytest

from herdlab.experiments.jobs.project import Invocation, Project
from herdlab.experiments.reading.schema import ExperimentError
from herdlab.experiments.storage import prune, store
from herdlab.experiments.storage.layout import STORE
from herdlab.experiments.tracking import libraries


def test_an_experiment_that_lacks_its_library_cannot_run_but_lets_others_be_pruned(monkeypatch):
    monkeypatch.setattr(libraries, "version", lambda name: None if name == "ioh" else "1")
    Path("e.yaml").write_text(
        "budget: 9\nruns: 1\nalgorithms: {R: {name: random_search}}\n"
        "problems: {P: {name: ioh, suite: pbo, function: 1, n: 4}}"
    )
    for key, machine in {"with": {"ioh": "1"}, "without": {}}.items():
        run = store.StoredRun({"seed": 0}, 0.1, {}, machine, {}, {}, np.zeros((1, 2)), {})
        store.append(STORE / key / "0-job.runs", run)
    assert prune.prune(Path()) == 1
    assert [cell.name for cell in STORE.iterdir()] == ["with"]
    with pytest.raises(ExperimentError, match="R on P needs the package ioh: pip install ioh"):
        Project({}, Path()).collecting("e", Invocation())
