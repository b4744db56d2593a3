"""One job. Its runs take place in a child process, so that a crash costs one run only.

A run must not depend on those before it. So when users' code has changed the state of its process,
such as a global variable, the child ends. A new one is forked from a process that has made no run.
"""

import json
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from herdlab.core.parameters import ParameterError
from herdlab.experiments.jobs.ledger import Ledger, log_heading
from herdlab.experiments.jobs.worker import ChangedError, Worker
from herdlab.experiments.tracking.commands import has_children
from herdlab.formats.limits import InstanceError


def work(job_file: Path, threads: int) -> bool:
    """Whether every run of the job is now stored. `job_file` is written by `Roster`."""
    job = json.loads(job_file.read_bytes())
    ledger, worker = Ledger(job_file, job["cells"]), Worker(job, job_file, threads)
    is_retry = ledger.path.exists()
    ledger.path.write_bytes(b"")
    for run_id in worker.stored() if is_retry else ():
        ledger.note("finished", run_id)
    _supervise(ledger, lambda: _load_and_run(worker, ledger))
    return not ledger.causes


def _supervise(
    ledger: Ledger, task: Callable[[], None], prepare: Callable[[int], None] = lambda cell: None
) -> None:
    """Do the task in one child after another, until no run is left.

    If a child dies in a run, that run has failed. If it dies before its first, all have.
    """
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
        for run_id in [ledger.running] if progressed else list(ledger.pending()):
            if run_id:
                ledger.note("failed", run_id, _describe_exit(status))


def _load_and_run(worker: Worker, ledger: Ledger) -> None:
    if not worker.references:
        _run_while_clean(worker, ledger)
        exit_at_once(0)
    before = _resources()
    try:
        loading = worker.load()
    except Exception as error:
        cause = _describe_error(error)
        for run_id in list(ledger.pending()):
            ledger.note("failed", run_id, cause)
        return None
    if loading.wrote_files or _resources() != before:
        return _run_while_clean(worker, ledger)  # forks would share files, and lack threads
    # Forking from here spares importing the files again.
    loading.dependencies()  # looks up the packages' versions once for all children
    _supervise(ledger, lambda: _run_while_clean(worker, ledger), prepare=worker.warm_up)
    exit_at_once(0)


def _run_while_clean(worker: Worker, ledger: Ledger) -> None:
    """Make runs until one of them leaves a trace in this process."""
    is_clean, current, process = worker.watch_state(), None, os.getpid()
    for run_id in ledger.pending():
        if run_id[0] != current or worker.references:
            os.write(1, log_heading(worker.cells[run_id[0]]["label"], run_id[1]))
        current = run_id[0]
        ledger.note("started", run_id)
        try:
            worker.make_run(*run_id)
        except (Exception, SystemExit) as error:
            if os.getpid() != process:  # the user's code has forked, and this is its child
                raise
            ledger.note("failed", run_id, _describe_error(error))
        else:
            ledger.note("finished", run_id)
        # A child process that lives on could do the next run's work without being observed.
        if not is_clean() or has_children():
            return


def _resources() -> Any:
    """This process's threads, open files and children."""
    import psutil  # only jobs with users' code need it

    process = psutil.Process()
    # pandas loads this memory allocator, whose thread is safe to fork.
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


def exit_at_once(status: int) -> NoReturn:
    """Skip Python's slow clean-up and the exit handlers, which are for runs of users' code."""
    _flush()
    os._exit(status)
