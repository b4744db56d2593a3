import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell's background jobs ignore Ctrl-C, and the tests of it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def instances():
    """The folder of public benchmark files, which are not ours to ship."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "instances"
    if not folder.is_dir():
        pytest.skip("the public instance files are not in ../shared/instances")
    return folder
