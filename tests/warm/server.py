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
    "herdlab.analysis": ["pandas", "herdlab.analysis.pages.notebooks"],
    "ipykernel_launcher": [
        "ipykernel.kernelapp",
        "ipykernel.debugger",
        "herdlab.analysis.pages.experiment",
        "herdlab.experiments.tracking.hooks",
    ],
}
START_PYTHONS = ("snakemake", "herdlab.analysis")  # for jobs and for notebooks


def warm_up(module):
    """Do the work that each command would repeat, and whose result is remembered."""
    from herdlab.users.modules import is_users

    for name in [module, *LATER_IMPORTS.get(module, [])]:
        import_module(name)
    for imported in list(sys.modules.values()):
        is_users(imported)
    if module == "snakemake":
        import_module("snakemake.cli").get_argument_parser()  # looks for plugins
        # Snakemake has no subcommands, and looking for them takes a third of a short call.
        import_module("configargparse").ArgumentParser._find_subcommand_index = lambda *_: None
    if module == "herdlab.experiments.jobs":
        import_module("herdlab.core.numba_internals.compiler").warm_up(for_compiling=True)
    if module.endswith(("snakemake", "jobs", "plan")):
        from herdlab.core.sources import PACKAGE, with_imports
        from herdlab.experiments.tracking.behaviour import behaviour_checksum
        from herdlab.settings import Settings

        Settings.parse(budget=1)  # pydantic looks for plugins too
        components = [*PACKAGE.glob("algorithms/*.py"), *PACKAGE.glob("problems/*.py")]
        for file in with_imports(PACKAGE / "run.py", *components):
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


def run(module, stand_in, arguments, folder, environment, group):
    """Run the module as if the launcher's process had been a real Python."""
    with suppress(PermissionError):  # a notebook's kernel is started in another session
        os.setpgid(0, group)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    sys.argv[1:] = arguments
    if not sys.flags.safe_path:
        sys.path[0] = folder
    invalidate_caches()
    if module in START_PYTHONS:
        sys.executable = stand_in
    if "HERDLAB_OBSERVER" in environment:
        import_module("herdlab.experiments.tracking.hooks").start()
    if not hasattr(sys.modules[module], "__path__"):
        del sys.modules[module]  # it runs as __main__
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def serve(address, module):
    gc.disable()
    failure = None
    try:
        warm_up(module)
    except Exception as error:
        failure = error
    gc.freeze()
    gc.enable()
    with accept(Path(address)) as connection, connection.makefile("rb") as received:
        streams = socket.recv_fds(connection, 1, 3)[1]
        request = marshal.load(received)
        if child := os.fork():
            report_exit(child, connection)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    if failure:
        raise failure  # only now does the test see what is printed
    run(module, *request)


serve(*sys.argv[1:])
