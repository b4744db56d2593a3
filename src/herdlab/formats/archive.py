"""Opens a plain, gzip or xz file as text."""

import gzip
import io
import json
import lzma
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from herdlab.formats.limits import MAX_TEXT_BYTES, refusal

# Compression is recognised by the first two bytes, as a downloaded file's name need not show it.
UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise refusal(path, "not a regular file")
        with path.open("rb") as file:
            unpack = UNPACKERS.get(file.read(2), open)
        with unpack(path, "rb") as stream:
            encoding = json.detect_encoding(stream.read(4))
            # A first pass that keeps nothing, so that an oversized or damaged archive
            # is refused before it takes any memory.
            while stream.read(2**20):
                if stream.tell() > MAX_TEXT_BYTES:
                    raise refusal(path, f"the text exceeds the limit of {MAX_TEXT_BYTES >> 20} MiB")
            stream.seek(0)
            # Comments may be in any encoding. A bad byte elsewhere is refused later, as no number.
            yield io.TextIOWrapper(stream, encoding, errors="replace")
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise refusal(path, f"the archive is truncated or damaged ({error})") from None
    except OSError as error:
        raise refusal(path, f"cannot be read ({error.strerror})") from None
