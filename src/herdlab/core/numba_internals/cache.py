"""Compiled kernels on disk.

numba's own cache notices a change to a kernel's file, but not to a file that the kernel calls
into. It also shares an unlocked index between processes, and imports the whole compiler before it
loads anything. Here a kernel is one file, written atomically and named by a hash of everything
that decides its code.
"""

import os
import pickle
import sys
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import llvmlite
import numba
from numba import types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from herdlab.core.cache_folder import cache_folder
from herdlab.core.checksums import value_checksum
from herdlab.core.sources import source_version

LONGEST_WAIT = 30  # seconds; the process that is compiling may have been suspended


class KernelCache(NullCache):
    """Takes the place of one numba dispatcher's cache."""

    def __init__(
        self, function: Callable[..., Any], version: str, options: dict[str, Any], context: Any
    ) -> None:
        self.name = f"{function.__module__}.{function.__qualname__}"
        self.counts_references = options["_nrt"]
        names = {name for name in os.environ if name.startswith("NUMBA_")} - {"NUMBA_DISABLE_JIT"}
        environment = sorted((name, os.environ[name]) for name in names)
        tools = sys.version, numba.__version__, llvmlite.__version__
        self.key = repr((version, options, environment, tools, context.codegen().magic_tuple()))

    def path(self, signature: Any) -> Path | None:
        """The file for these types of arguments, or None if they cannot be cached."""
        arguments, result = normalize_signature(signature)
        described = list(map(_described, arguments))
        if None in described:
            return None
        key = value_checksum(f"{self.key}{described}{result}")[:32]
        return cache_folder() / f"{self.name}-{key}.kernel"

    @contextmanager
    def turn_to_compile(self, signature: Any) -> Iterator[None]:
        """Wait while another process compiles the same kernel, since its file can then be loaded.

        This only saves time, so it does without the lock where the file system has none.
        """
        path = self.path(signature)
        with ExitStack() as stack:
            with suppress(OSError):
                if path and not path.exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    lock = path.with_suffix(".lock")
                    file = stack.enter_context(lock.open("ab"))
                    stack.callback(_remove, lock)
                    _wait_for_lock(file.fileno())
            yield

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        if path := self.path(sig):
            with suppress(OSError, zlib.error):  # the file is absent or damaged: compile again
                payload = pickle.loads(zlib.decompress(path.read_bytes()))
                if self.counts_references:  # such code calls into numba's run-time library
                    target_context.refresh()
                return CompileResult._rebuild(target_context, *payload)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        path = self.path(sig)
        if path is None or cres.library.has_dynamic_globals:
            return
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        with suppress(OSError):  # a read-only or full disk only costs time
            partial.write_bytes(zlib.compress(dumps(cres._reduce()), 1))
            partial.replace(path)
        _remove(partial)


def _described(kind: Any) -> str | None:
    """A text that identifies a numba type in every process, or None if it has none."""
    if isinstance(kind, types.BaseTuple):
        parts = list(map(_described, cast(Any, kind)))
        if named_tuple := getattr(kind, "instance_class", None):
            parts.append(source_version(named_tuple))
        return None if None in parts else f"{kind}{parts}"
    plain = types.Number | types.Boolean | types.Array | types.NoneType | types.Omitted
    return str(kind) if getattr(kind, "cacheable", isinstance(kind, plain)) else None


def _wait_for_lock(descriptor: int) -> None:
    deadline = time.monotonic() + LONGEST_WAIT
    while time.monotonic() < deadline:
        with suppress(BlockingIOError, PermissionError):  # another process holds it
            return os.lockf(descriptor, os.F_TLOCK, 0)
        time.sleep(0.01)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
