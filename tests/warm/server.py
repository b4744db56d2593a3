"""Imports one module, and forks a process that runs it for each request of launcher.py."""

import gc
import marshal
import os
import runpy
import signal
import socket
import sys
import tempfile
import threading
import time
from contextlib import suppress
from importlib import import_module, invalidate_caches
from pathlib import Path

IDLE_SECONDS = 300  # in case the tests are killed, and so leave the socket behind
# What the commands would import only once they run.
LATER_IMPORTS = {
    "snakemake": [
        "snakemake.cli",
        "snakemake.report",
        "snakemake.profiles",
        "snakemake.storage",
        "filelock",
        "smart_open",
        "tqdm",
        "herdlab.experiments.jobs.plan",
        "herdlab.analysis.steps",
    ],
    "herdlab.experiments.jobs": ["herdlab.experiments.jobs.supervisor", "psutil"],
    "herdlab": ["herdlab.run", "tqdm"],
    "herdlab.analysis": ["herdlab.analysis.exports.tables", "herdlab.analysis.pages.notebooks"],
}


def warm_up(module):
    for name in [module, *LATER_IMPORTS.get(module, [])]:
        import_module(name)
    if module == "snakemake":
        import_module("snakemake.cli").get_argument_parser()  # finds the plugins
    if module == "herdlab.experiments.jobs":
        import_module("numba.core.registry").cpu_target.target_context.refresh()
    if "numba" in sys.modules:
        from herdlab.core.sources import PACKAGE, with_imports
        from herdlab.experiments.tracking.behaviour import behaviour_checksum

        # Both remember their answers by a file's contents.
        for file in with_imports(*PACKAGE.glob("[ap][lr]*/*.py"), PACKAGE / "run.py"):
            behaviour_checksum(file.read_bytes())


def accept(address):
    """Return each connection in a new process. The server ends when its socket is deleted."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=3) as listener:
        listener.settimeout(0.5)
        last_request = time.monotonic()
        while address.exists() and time.monotonic() < last_request + IDLE_SECONDS:
            with suppress(TimeoutError):
                connection, _ = listener.accept()
                if not os.fork():
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    return connection
                connection.close()
                last_request = time.monotonic()
    os._exit(0)


def report_exit(child, connection):
    """Send the child's exit status to the launcher, or kill the child if the launcher dies."""

    def kill_with_launcher():
        connection.recv(1)
        os.kill(child, signal.SIGKILL)

    threading.Thread(target=kill_with_launcher, daemon=True).start()
    with suppress(OSError):
        connection.sendall(marshal.dumps(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])))
    os._exit(0)


def serve(address, module):
    gc.disable()
    failure = None
    try:
        warm_up(module)
    except Exception as error:
        failure = error
    gc.freeze()
    gc.enable()
    with accept(Path(address)) as connection, connection.makefile("rb") as request:
        streams = socket.recv_fds(connection, 1, 3)[1]
        stand_in, arguments, folder, environment, group = marshal.load(request)
        if child := os.fork():
            report_exit(child, connection)

    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    if failure:
        raise failure  # only now does the test see what is printed
    os.setpgid(0, group)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    sys.argv[1:] = arguments
    if not sys.flags.safe_path:
        sys.path[0] = folder
    if module == "snakemake":
        sys.executable = stand_in  # for its jobs
    if not hasattr(sys.modules.get(module), "__path__"):
        sys.modules.pop(module, None)  # it runs as __main__
    invalidate_caches()
    runpy.run_module(module, run_name="__main__", alter_sys=True)


serve(*sys.argv[1:])
