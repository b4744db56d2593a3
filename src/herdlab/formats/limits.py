"""What an instance file may hold, and the error that refuses it."""

from pathlib import Path

MAX_TERMS = 50_000_000  # clauses, entries, edges or table values
MAX_TEXT_BYTES = 256 * 2**20  # once unpacked
EXACT = 2**53  # a float64 holds every integer below this
TOO_HEAVY = "the weights do not fit a float64 exactly: their total reaches 2^53; scale them down"


class InstanceError(ValueError):
    """An instance file that cannot be used. The message is one line, `path:line: cause`."""


def refusal(path: Path, cause: str, line: int | None = None) -> InstanceError:
    return InstanceError(f"{path}: {cause}" if line is None else f"{path}:{line}: {cause}")
