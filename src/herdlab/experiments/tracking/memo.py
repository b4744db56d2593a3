"""Values that every start of the workflow would compute again, kept beside the compiled kernels.

A key must be a checksum of all that decides the value, so an entry is never out of date.
"""

import json
import zlib
from contextlib import suppress
from typing import Any

from herdlab.core.cache_folder import cache_folder
from herdlab.experiments.storage.output import atomic


def load(key: str) -> Any:
    """None if the entry is absent or damaged."""
    with suppress(OSError, zlib.error):
        return json.loads(zlib.decompress((cache_folder() / "memo" / key).read_bytes()))


def save(key: str, value: Any) -> None:
    with suppress(OSError), atomic(cache_folder() / "memo" / key) as file:  # it may be read-only
        file.write_bytes(zlib.compress(json.dumps(value).encode(), 1))
