"""The container of an experiment's arrays: a NumPy .npz file, followed by its own SHA-256."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from herdlab.core.checksums import file_checksum
from herdlab.experiments.storage.output import atomic

FORMAT = 2
_CHECKSUM_LENGTH = 64


class DamagedError(ValueError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged: delete it and run the workflow again")


def write(
    path: Path, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray | list[np.ndarray]]
) -> None:
    """A list of arrays is stored as their concatenation, which is never held in memory."""
    text = np.frombuffer(json.dumps({"format": FORMAT, **header}).encode(), np.uint8)
    with atomic(path) as temporary:
        with zipfile.ZipFile(temporary, "w") as members:
            for name, array in {"header": text, **arrays}.items():
                with members.open(f"{name}.npy", "w", force_zip64=True) as member:
                    if isinstance(array, list):
                        _write_joined(member, array)
                    else:
                        np.save(member, array, allow_pickle=False)
        with temporary.open("a") as file:
            file.write(file_checksum(temporary))


def _write_joined(file: Any, pieces: list[np.ndarray]) -> None:
    layout = np.lib.format.header_data_from_array_1_0(pieces[0])
    layout["shape"] = (sum(map(len, pieces)), *pieces[0].shape[1:])
    np.lib.format.write_array_header_1_0(file, layout)
    for piece in pieces:
        file.write(piece.tobytes())


def read(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and the arrays, or DamagedError if any byte has changed."""
    with path.open("rb") as file:
        found, end = hashlib.sha256(), path.stat().st_size - _CHECKSUM_LENGTH
        while file.tell() < end:
            found.update(file.read(min(2**20, end - file.tell())))
        if found.hexdigest().encode() != file.read():
            raise DamagedError(path)
        file.seek(0)
        with np.load(file) as members:
            arrays = dict(members)
    header = json.loads(arrays.pop("header").tobytes())
    if header["format"] > FORMAT:
        raise ValueError(
            f"{path} has format {header['format']}, and this herdlab reads up to {FORMAT}: "
            "upgrade herdlab"
        )
    return header, arrays
