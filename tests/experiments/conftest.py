import textwrap
from pathlib import Path

import pytest

from herdlab.experiments.reading import experiment


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def read():
    """Read an experiment file with the given text or bytes."""

    def read(contents):
        if isinstance(contents, str):
            contents = textwrap.dedent(contents).lstrip("\n").encode()
        Path("e.yaml").write_bytes(contents)
        return experiment.read(Path("e.yaml"))

    return read
