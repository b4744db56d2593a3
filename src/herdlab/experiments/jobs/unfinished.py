"""The files of a run with users' code while it is under way, from which it resumes after a kill."""

import fcntl
from contextlib import suppress
from pathlib import Path
from typing import Self

from herdlab.experiments.tracking.dependencies import Present, origin
from herdlab.experiments.tracking.observations import Observations


class Unfinished:
    """A context manager, which removes the files if the run ends without an error."""

    def __init__(self, folder: Path, epoch: int, seed: int) -> None:
        self.journal = folder / f"{epoch}-{seed}.journal"
        self.log = self.journal.with_suffix(".observed")
        self._lock = self.journal.with_suffix(".lock")

    def __enter__(self) -> Self:
        self._lock.parent.mkdir(parents=True, exist_ok=True)
        self._held = self._lock.open("wb")
        # If only Snakemake was killed, its job may still be making this run, so wait for it.
        with suppress(OSError):  # some network disks have no locks
            fcntl.lockf(self._held, fcntl.LOCK_EX)
        return self

    def start(self, loading_log: Path, present: Present) -> None:
        """Keep the evaluations of an earlier attempt only if all that they used is unchanged."""
        earlier = self.journal.exists() and self.log.exists()
        now = Present(present.project, present.variables)
        seen = Observations([self.log] * earlier, now, just_ended=False)
        if not earlier or now.changed(seen.dependencies(), origin(now.project)):
            self.journal.unlink(missing_ok=True)
            self.log.unlink(missing_ok=True)
        with self.log.open("ab") as log:
            log.write(b"\n" + loading_log.read_bytes())

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        for file in () if error else (self.journal, self.log, self._lock):
            file.unlink(missing_ok=True)
        self._held.close()
