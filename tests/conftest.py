"""Settings and fixtures for all tests."""

import gc
import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# There is a test process for each core already, so BLAS's threads would only take time to start.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A job that a shell starts in the background ignores Ctrl-C, so the tests that send it would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Write the `warm_python` command, once for all of xdist's workers."""
    if hasattr(config, "workerinput"):
        return
    folder = tempfile.TemporaryDirectory(prefix="warm-")
    config.add_cleanup(folder.cleanup)  # which also ends the servers
    os.environ["WARM_SERVERS"] = folder.name
    launcher = [sys.executable, "-IS", str(Path(__file__).parent / "warm/launcher.py")]
    command = Path(folder.name, "python")
    command.write_text(f'#!/bin/sh\nexec {shlex.join([*launcher, str(command)])} "$@"\n')
    command.chmod(0o755)


def pytest_collection_modifyitems(items):
    """Start with the folders of the longest tests, so that no core is left waiting at the end."""
    place = {"core": 0, "analysis": 1}
    items.sort(key=lambda item: place.get(item.path.parent.name, len(place)))


def pytest_collection_finish():
    """Spare the garbage collector the imported modules, and run it less often while compiling."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def warm_python():
    """Use it in place of `sys.executable` for a quick start: see warm/launcher.py."""
    return str(Path(os.environ["WARM_SERVERS"], "python"))


@pytest.fixture(scope="session")
def instances():
    """The folder of public benchmark files, which are not ours to ship."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "instances"
    if not folder.is_dir():
        pytest.skip("the public instance files are not in ../shared/instances")
    return folder
