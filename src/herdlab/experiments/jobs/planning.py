"""Gets the plan of an experiment file, as `plan.py` makes it, with as little work as is safe."""

import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from herdlab.core.checksums import checksum, file_checksum, value_checksum
from herdlab.core.sources import PACKAGE
from herdlab.experiments.reading.schema import ExperimentError, bytes_of
from herdlab.experiments.tracking import libraries, memo

Plan = dict[str, Any]


def plan_of(file: Path) -> Plan:
    # A name with .py means a user's file. Without zero bytes, it is found in UTF-16 too.
    if b".py" in bytes_of(file).replace(b"\0", b""):
        return _in_another_process(file)
    key = _key(file, _sources_as_imported())
    if not (planned := memo.load(key)):
        from herdlab.experiments.jobs.plan import plan  # it imports numba

        planned = plan(file)
        names_files = any(cell["inputs"] for cell in planned["cells"])
        if not names_files and key == _key(file, _sources_now()):  # nothing was edited meanwhile
            memo.save(key, planned)
    return planned


def missing_libraries(plan: Plan) -> dict[str, str]:
    """The libraries that are not installed, each with the label of a cell that needs it."""
    return {
        library: cell["label"]
        for cell in reversed(plan["cells"])
        for library, version in cell["libraries"].items()
        if version is None
    }


def _sources_now() -> str:
    return value_checksum({str(file): file_checksum(file) for file in PACKAGE.rglob("[!.]*.py")})


@cache
def _sources_as_imported() -> str:
    """A later edit of herdlab does not change the code that this process runs."""
    return _sources_now()


def _key(file: Path, sources: str) -> str:
    """A checksum of all that decides the plan of an experiment which names no other file."""
    readers = [libraries.version(name) for name in ("pydantic", "ruamel.yaml")]
    tools = [sys.version, readers, libraries.versions(*libraries.OF_COMPONENTS)]
    return value_checksum([file.stem, checksum(bytes_of(file)), sources, tools])


def _in_another_process(file: Path) -> Plan:
    """For an experiment with users' files, which can do anything when they are imported."""
    with tempfile.NamedTemporaryFile() as answer:
        command = [sys.executable, "-Pu", "-Xfaulthandler", "-m", f"{__package__}.plan"]
        done = subprocess.run(
            [*command, file, answer.name],
            env=os.environ | {"PYTHONHASHSEED": "0"},  # the order of a set can enter a cell's key
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        planned = json.loads(answer.read() or "null")
    if planned is None:
        said = done.stderr.decode(errors="replace").splitlines()[-30:]
        cause = f"{file}: a file that it names ended its import with exit status {done.returncode}"
        raise ExperimentError("\n".join([cause, *said]))
    if isinstance(planned, str):
        raise ExperimentError(planned)
    return planned
