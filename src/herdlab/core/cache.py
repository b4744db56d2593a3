"""Compiled kernels on disk.

numba's own cache notices a change to a kernel's file, but not to a file that the kernel calls
into, and it shares an unlocked index between processes. Here a kernel is one file, written
atomically and named by a hash of all that decides its code.
"""

import os
import pickle
import sys
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from herdlab.core.cache_folder import cache_folder
from herdlab.core.checksums import files_checksum, value_checksum
from herdlab.core.sources import PACKAGE, with_imports


def is_herdlabs(definition: Callable[..., Any]) -> bool:
    return (definition.__module__ or "").startswith("herdlab.")


def version(definition: Callable[..., Any]) -> str | None:
    """A checksum of the sources of one of herdlab's own functions or classes.

    Users' code has none, and is never cached: it may close over data that no file shows.
    """
    if not is_herdlabs(definition) or "<locals>" in definition.__qualname__:
        return None
    return _module_version(definition.__module__, id(sys.modules[definition.__module__].__spec__))


@cache
def _module_version(name: str, load: int) -> str:
    # Read once for each `load` of the module, as it is imported: a later edit is not what runs.
    file = PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
    return files_checksum(with_imports(file))


class KernelCache(NullCache):
    """Stands in for the cache of one numba dispatcher."""

    def __init__(self, name: str, source_version: str, codegen: Any) -> None:
        self.name = name
        names = {name for name in os.environ if name.startswith("NUMBA_")} - {"NUMBA_DISABLE_JIT"}
        options = sorted((name, os.environ[name]) for name in names)
        tools = (sys.version, numba.__version__, llvmlite.__version__, codegen.magic_tuple())
        self.key = repr((source_version, options, tools))

    def path(self, signature: Any) -> Path | None:
        arguments, result = normalize_signature(signature)
        if not all(getattr(argument, "cacheable", True) for argument in arguments):
            return None
        key = value_checksum(f"{self.key}{arguments}{result}")[:32]
        return cache_folder() / f"{self.name}-{key}.kernel"

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        if path := self.path(sig):
            with suppress(OSError, zlib.error):  # absent or damaged: compile again
                payload = pickle.loads(zlib.decompress(path.read_bytes()))
                return CompileResult._rebuild(target_context, *payload)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        path = self.path(sig)
        if path is None or cres.library.has_dynamic_globals:
            return
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        with suppress(OSError):  # a read-only or full disk costs time only
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(zlib.compress(dumps(cres._reduce()), 1))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
