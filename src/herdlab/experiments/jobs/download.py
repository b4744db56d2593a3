"""Instances named by `url` and `sha256`: a local copy if there is one, or else one download."""

import re
import shutil
import socket
import sys
from collections.abc import Iterator
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from ssl import SSLEOFError
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import urlopen

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from herdlab.core.checksums import file_checksum
from herdlab.experiments.storage.layout import DOWNLOADS
from herdlab.experiments.storage.output import atomic
from herdlab.formats.limits import MAX_TEXT_BYTES


def destination(url: str, sha256: str) -> Path:
    name = re.sub(r"[^\w.-]", "_", unquote(Path(urlsplit(url).path).name)).strip(".")
    return DOWNLOADS / sha256 / (name or "instance")


def fetch(url: str, target: Path, copies: Path) -> None:
    """Make `target`, whose folder is named by its checksum, from under `copies` or from `url`."""
    expected = target.parent.name
    local = next(_with_checksum(expected, copies, target.name), None)
    with atomic(target) as temporary:
        if local:
            shutil.copyfile(local, temporary)
            return
        try:
            _download(url, temporary)
        except (OSError, HTTPException) as error:
            cause = f"cannot download {url} ({error}): put a copy of the file under {copies}/"
            raise ValueError(cause) from None
        if (found := file_checksum(temporary)) != expected:
            raise ValueError(f"{url} has the sha256 {found}, not {expected}")


def _with_checksum(sha256: str, folder: Path, likely_name: str) -> Iterator[Path]:
    files = sorted(filter(Path.is_file, folder.rglob("*")), key=lambda f: f.name != likely_name)
    return (file for file in files if file_checksum(file) == sha256)


def _is_temporary(error: BaseException) -> bool:
    if isinstance(error, HTTPError):
        return error.code >= 500 or error.code in (408, 429)
    cause = error.reason if isinstance(error, URLError) else error
    if isinstance(cause, socket.gaierror):
        return cause.errno == socket.EAI_AGAIN
    return isinstance(cause, ConnectionError | TimeoutError | SSLEOFError | HTTPException)


@retry(
    retry=retry_if_exception(_is_temporary),
    stop=stop_after_attempt(4),
    wait=wait_exponential(),  # 1, 2 and 4 seconds
    reraise=True,
)
def _download(url: str, path: Path) -> None:
    address = quote(url, safe="%/:?=&#+@;,[]")
    with urlopen(address, timeout=60) as response, path.open("wb") as file:
        try:
            while chunk := response.read(2**20):
                file.write(chunk)
                if file.tell() > MAX_TEXT_BYTES:
                    raise ValueError(f"{url} exceeds the limit of {MAX_TEXT_BYTES >> 20} MiB")
        except (IncompleteRead, ConnectionError):
            raise ConnectionError("it was cut off") from None
        if missing := response.length:  # reading in pieces does not notice an early end
            size = file.tell()
            raise ConnectionError(f"it was cut off after {size:,} of {size + missing:,} bytes")


if __name__ == "__main__":
    try:
        fetch(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]).expanduser())
    except ValueError as error:
        sys.exit(str(error))
