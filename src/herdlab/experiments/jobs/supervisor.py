"""One job. Its runs take place in a child process, so that a crash costs one run only.

A run must not depend on those before it. So when users' code has changed anything that lasts, the
child ends, and a new one is forked from a process that has made no run.
"""

import faulthandler
import gc
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from herdlab.core.parameters import ParameterError
from herdlab.experiments.jobs.ledger import Ledger, log_heading
from herdlab.experiments.jobs.worker import ChangedError, Worker
from herdlab.experiments.tracking.commands import has_children
from herdlab.formats.limits import InstanceError


def work(job_file: Path, threads: int) -> bool:
    """Whether every run of the job is now stored. `job_file` is written by `Project`."""
    job = json.loads(job_file.read_bytes())
    ledger, worker = Ledger(job_file, job["cells"]), Worker(job, job_file, threads)
    is_retry = ledger.path.exists()
    ledger.path.write_bytes(b"")
    for turn in worker.stored() if is_retry else ():
        ledger.note("finished", turn)
    gc.freeze()  # the collector need not search the imported modules, now or on exit
    _supervise(ledger, lambda: _load_and_run(worker, ledger))
    return not ledger.causes


def _supervise(
    ledger: Ledger, task: Callable[[], None], prepare: Callable[[int], None] = lambda cell: None
) -> None:
    """Do the task in one child after another, until no run is left."""
    is_first = True
    while upcoming := next(ledger.pending(), None):
        if not is_first:
            prepare(upcoming[0])
        is_first = False
        _flush()
        if not (child := os.fork()):
            task()
            sys.exit()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        progressed = ledger.refresh()
        for turn in [ledger.running] if progressed else list(ledger.pending()):
            if turn:
                ledger.note("failed", turn, _describe_exit(status))


def _load_and_run(worker: Worker, ledger: Ledger) -> None:
    if not worker.references:
        return _run_while_clean(worker, ledger)
    before = _resources()
    try:
        loading = worker.load()
    except Exception as error:
        cause = _describe_error(error)
        for turn in list(ledger.pending()):
            ledger.note("failed", turn, cause)
        return None
    if loading.wrote_files or _resources() != before:
        return _run_while_clean(worker, ledger)  # a fork would share these, or lack them
    # Forking from here spares importing the files again.
    loading.dependencies()  # looks up the packages' versions once for all children
    _supervise(ledger, lambda: _run_while_clean(worker, ledger), prepare=worker.warm_up)
    _exit(0)


def _run_while_clean(worker: Worker, ledger: Ledger) -> None:
    is_clean, current, process = worker.watch_state(), None, os.getpid()
    for turn in ledger.pending():
        if turn[0] != current or worker.references:
            os.write(1, log_heading(worker.cells[turn[0]]["label"], turn[1]))
        current = turn[0]
        ledger.note("started", turn)
        try:
            worker.make_run(*turn)
        except (Exception, SystemExit) as error:
            if os.getpid() != process:  # the user's code has forked, and this is its child
                raise
            ledger.note("failed", turn, _describe_error(error))
        else:
            ledger.note("finished", turn)
        # A process that stays behind would serve the next run unobserved.
        if not is_clean() or has_children():
            return


def _resources() -> Any:
    process = psutil.Process()
    # pandas brings this memory allocator, whose thread is made to survive a fork.
    names = [name.read_text() for name in Path("/proc/self/task").glob("*/comm")]
    threads = process.num_threads() - sum(name.startswith("jemalloc") for name in names)
    return threads, process.num_fds(), process.children()


def _describe_error(error: BaseException) -> str:
    """Write it to the log in full, and return its gist."""
    _flush()
    if isinstance(error, ChangedError | InstanceError | ParameterError):
        print(error, file=sys.stderr)
        return str(error)
    traceback.print_exception(error)
    if isinstance(error, SystemExit):
        return f"the code called sys.exit({error.code!r})"
    return f"{type(error).__name__}: {str(error).strip()}".strip().splitlines()[0][:300]


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"the process exited with status {status}"
    hint = ", perhaps for want of memory" if status == -signal.SIGKILL else ""
    return f"the process was ended by {signal.Signals(-status).name}{hint}"


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(ValueError, AttributeError):  # users' code may have closed or replaced it
            stream.flush()


def _exit(status: int) -> NoReturn:
    """Without exit handlers: those of users' files are for the processes that made runs."""
    _flush()
    os._exit(status)


if __name__ == "__main__":
    faulthandler.enable()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    # The arguments are taken away, as a user's file may parse them when it is imported.
    _exit(0 if work(threads=int(sys.argv.pop()), job_file=Path(sys.argv.pop())) else 1)
