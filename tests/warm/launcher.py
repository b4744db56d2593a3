"""A stand-in for the `python` command that starts Snakemake and herdlab without their imports.

Importing takes longer than most of what the tests ask for. So `-m snakemake`, `-m herdlab...`
and the kernels of notebooks are passed to a server (server.py), which has imported the module
already and forks a process for each command. That process gets the caller's arguments, folder,
environment, standard streams and process group, and is killed if the launcher is. Any other
command goes to the real Python.

Use the real Python to test start-up itself, Ctrl-C, or an edit of herdlab's own source code.
"""

import fcntl
import marshal
import os
import signal
import socket
import sys
import zlib

SERVER = __file__.replace("launcher.py", "server.py")
SERVED = ("snakemake", "herdlab", "ipykernel_launcher")
READ_AT_START = ("PYTHON", "NUMBA_", "HERDLAB_")  # each setting of these has its own server


def connect(flags, module):
    """Connect to the server for this kind of command, and start it if it is not running."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith(READ_AT_START))
    address = f"{zlib.crc32(repr([flags, module, settings]).encode()):x}"
    os.chdir(os.environ["WARM_SERVERS"])  # a socket's path may have about 100 bytes only
    connection = socket.socket(socket.AF_UNIX)
    with open("lock", "w") as lock:  # noqa: PTH123 (pathlib is slow to import)
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection.connect_ex(address):
            start_server(address, flags, module)
            connection.connect(address)
    return connection


def start_server(address, flags, module):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{address}.{os.getpid()}")
        listener.listen(128)
        os.replace(listener.getsockname(), address)  # noqa: PTH105
        streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]
        os.posix_spawn(
            sys.executable,
            [sys.executable, *flags, SERVER, address, module],
            os.environ,
            file_actions=[(os.POSIX_SPAWN_DUP2, listener.fileno(), 3), *streams],
            setpgroup=0,
        )


def main(stand_in, *words):
    position = words.index("-m") if "-m" in words else len(words)
    flags, (module, *arguments) = words[:position], words[position + 1 :] or [""]
    if not module.startswith(SERVED):
        os.execv(sys.executable, [sys.executable, *words])
    request = stand_in, arguments, os.getcwd(), dict(os.environ), os.getpgrp()  # noqa: PTH109
    os.environ.pop("HERDLAB_OBSERVER", None)  # it is meant for this command, not for its server
    connection = connect(flags, module)
    socket.send_fds(connection, [b"\0"], [0, 1, 2])
    connection.sendall(marshal.dumps(request))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Jupyter sends it before it shuts a kernel down
    status = marshal.loads(connection.recv(64))
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(abs(status))


main(*sys.argv[1:])
