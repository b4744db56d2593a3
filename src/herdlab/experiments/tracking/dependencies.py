"""What a result was made from, and whether all of that is still as it was.

Dependencies map a name such as `file:data.csv` or `package:scipy` to the state that it had. Paths
within the project are relative, so that the project can move.
"""

import json
import os
import platform
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from herdlab.core.cache_folder import cache_folder
from herdlab.core.checksums import value_checksum
from herdlab.core.sources import PACKAGE
from herdlab.experiments.storage import layout
from herdlab.experiments.tracking import rewritten, states
from herdlab.experiments.tracking.behaviour import behaviour_checksum

Dependencies = dict[str, Any]

PRODUCTS = layout.STORE / "products"
"""The paths that runs have created, each ended by a zero byte. They do not change a listing.

A file that some code keeps rewriting is entered as CODE//PATH. Its bytes are not an input of that
code's runs, even of those that happened only to read it: see `rewritten.py`."""
VARIABLES = layout.SCRATCH / "variables.json"
"""The environment that Snakemake was started in. What it adds for a job is ignored."""
_WORKFLOWS_OWN = {
    folder.parts[0]
    for folder in (layout.SNAKEMAKE, layout.DOWNLOADS, layout.RUN_LOGS, layout.RESULTS)
}


def environment() -> dict[str, str | None]:
    return {name: states.of_variable(value) for name, value in os.environ.items()}


def origin(project: Path, code: str = "") -> dict[str, Any]:
    """Where, when and by which of the users' code a result is made, for `Present.changed`."""
    return {"host": _host(), "project": str(project), "time": time.time_ns(), "code": code}


def _host() -> str:
    return value_checksum(platform.node())[:16]


def package_state(name: str) -> str | None:
    """The package's version and a checksum of its code, which can change within one version."""
    try:
        package = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None
    lines = (package.read_text("RECORD") or "").splitlines()
    # Of a release, only Python files count, as its binaries differ between platforms. Of a package
    # that was built from a folder, all files count, as the user may edit its C code.
    wanted = r"(?!.*\.(dist-info/|pyc,))" if package.read_text("direct_url.json") else r".*\.py,"
    code = sorted(line for line in lines if re.match(wanted, line) and not line.startswith(".."))
    return f"{package.version} {value_checksum(code)[:16]}"


@dataclass
class Present:
    """The present state of files, folders, packages and variables. Each is looked up once."""

    project: Path = field(default_factory=Path.cwd)
    variables: dict[str, str | None] = field(default_factory=environment)
    _states: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def in_job(cls) -> Self:
        return cls(variables=json.loads(VARIABLES.read_bytes()))

    @property
    def ignored(self) -> list[Path]:
        """The folders that the workflow keeps for itself."""
        own = layout.SNAKEMAKE, layout.RUN_LOGS, layout.STORE, layout.RECEIPTS
        return [*(self.project / folder for folder in own), cache_folder().absolute()]

    def state(self, dependency: str) -> Any:
        if dependency not in self._states:
            self._states[dependency] = self._look_up(*dependency.split(":", 1))
        return self._states[dependency]

    def changed(self, used: Dependencies, origin: dict[str, Any]) -> list[str]:
        """The dependencies whose state is no longer the one in `used`."""
        return [
            dependency
            for name, state in used.items()
            for dependency in self._existing(self.places(name, origin))
            if state != self.state(dependency) and not self._is_harmless(dependency, state, origin)
        ]

    def places(self, dependency: str, origin: dict[str, Any]) -> list[str]:
        """After the project has moved, a file outside it may have stayed or moved with it."""
        kind, name = dependency.split(":", 1)
        former = origin.get("project", str(self.project))
        if former == str(self.project) or kind not in ("file", "folder") or name[0] != os.sep:
            return [dependency]
        moved = os.path.normpath(self.project / os.path.relpath(name, former))
        return list(dict.fromkeys([dependency, f"{kind}:{moved}"]))

    def _existing(self, places: list[str]) -> list[str]:
        return list(filter(self.state, places)) or places[:1]

    def _look_up(self, kind: str, name: str) -> Any:
        match kind:
            case "file":
                return states.of_file(self.project / name)
            case "folder":
                return states.of_listing(self.project / name)
            case "edits":
                return rewritten.edits(self.project, name)
            case "package":
                return package_state(name)
            case "module":
                return states.of_module(name)
            case "variable":
                return self.variables.get(name)
        with suppress(OSError):  # the kind is "herdlab", and the name one of its source files
            return behaviour_checksum((PACKAGE / name).read_bytes())

    def _is_harmless(self, dependency: str, state: Any, made: dict[str, Any]) -> bool:
        """Whether a difference comes from another machine's disk, or from runs' own writing."""
        kind, name = dependency.split(":", 1)
        now, path = self.state(dependency), Path(name)
        if kind not in ("file", "folder"):
            return False
        if path.is_absolute() and made["host"] != _host():
            # A cluster's node has disks of its own, so only a change since the run counts.
            place = path.parent if kind == "folder" else path
            if states.changed_at(place) < made["time"]:
                return True
        if kind == "file":
            if f"{made['code']}//{name}" in self._products:
                return not self.state(f"edits:{name}")
            return {state, now} == {None, states.FOLDER} and name in self._products
        differing = {str(path.parent / entry) for entry in ({*state} ^ {*now}) - {"__pycache__"}}
        return not differing - self._products - _WORKFLOWS_OWN

    @cached_property
    def _products(self) -> set[str]:
        with suppress(FileNotFoundError):
            return set(os.fsdecode((self.project / PRODUCTS).read_bytes()).split("\0"))
        return set()

    def with_rewritten(self, used: Dependencies, updated: set[str], code: str) -> Dependencies:
        """A run's dependencies, where a file that its code rewrites has its count of edits."""
        self.note_products({f"{code}//{name}" for name in updated})
        read = (name.removeprefix("file:") for name in used if name.startswith("file:"))
        own = updated | {name for name in read if f"{code}//{name}" in self._products}
        others = {name: used[name] for name in used if name.removeprefix("file:") not in own}
        return others | {f"edits:{name}": self.state(f"edits:{name}") for name in own}

    def rewritten_files(self) -> set[str]:
        return {name.partition("//")[2] for name in self._products if "//" in name}

    def note_products(self, names: set[str]) -> None:
        if new := names - self._products:
            self._products.update(new)
            (self.project / PRODUCTS).parent.mkdir(parents=True, exist_ok=True)
            with (self.project / PRODUCTS).open("ab", buffering=0) as file:
                file.write(b"".join(os.fsencode(name) + b"\0" for name in new))
