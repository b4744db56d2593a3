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
from herdlab.experiments.reading.schema import MAX_BYTES, ExperimentError
from herdlab.experiments.tracking import libraries, memo

Plan = dict[str, Any]


def plan_of(file: Path) -> Plan:
    if b".py" in _text(file).replace(b"\0", b""):  # in any encoding
        return _in_another_process(file)
    key = _key(file, _code_at_first())
    if not (planned := memo.load(key)):
        from herdlab.experiments.jobs.plan import plan  # it imports numba

        planned = plan(file)
        names_files = any(cell["inputs"] for cell in planned["cells"])
        if not names_files and key == _key(file, _code()):  # nothing was edited meanwhile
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


def _text(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def _code() -> str:
    return value_checksum({str(file): file_checksum(file) for file in PACKAGE.rglob("[!.]*.py")})


_code_at_first = cache(_code)  # which is the code that this process imports


def _key(file: Path, code: str) -> str:
    """A checksum of all that decides the plan of an experiment which names no other file."""
    readers = [libraries.version(name) for name in ("pydantic", "ruamel.yaml")]
    tools = [sys.version, readers, libraries.versions(*libraries.OF_COMPONENTS)]
    return value_checksum([file.stem, checksum(_text(file)), code, tools])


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
