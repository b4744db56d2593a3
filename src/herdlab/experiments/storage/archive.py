"""The container of stored runs: a NumPy .npz file, followed by its own SHA-256."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from herdlab.core.checksums import checksum
from herdlab.experiments.storage.output import atomic

FORMAT = 1
_CHECKSUM_LENGTH = 64


class DamagedError(ValueError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged: delete it and run the workflow again")


def write(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **header})
    buffer = io.BytesIO()
    np.savez(buffer, header=np.frombuffer(text.encode(), np.uint8), allow_pickle=False, **arrays)
    data = buffer.getvalue()
    with atomic(path) as temporary:
        temporary.write_bytes(data + checksum(data).encode())


def read(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and the arrays, or DamagedError if any byte has changed."""
    stored = path.read_bytes()
    data = stored[:-_CHECKSUM_LENGTH]
    if checksum(data).encode() != stored[-_CHECKSUM_LENGTH:]:
        raise DamagedError(path)
    with np.load(io.BytesIO(data)) as members:
        arrays = dict(members)
    header = json.loads(arrays.pop("header").tobytes())
    if header["format"] > FORMAT:
        raise ValueError(
            f"{path} has format {header['format']}, and this herdlab reads up to {FORMAT}: "
            "upgrade herdlab"
        )
    return header, arrays
