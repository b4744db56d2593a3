"""What a command names: the files that its program may use, and a shell's globs and variables.

This module uses the standard library only, like the observer that calls it.
"""

import glob
import os
import re
import shlex
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

_SHELLS = {"sh", "bash", "dash", "zsh"}
_SEPARATORS = re.compile(r"[=<>;|&()]")
_AFFECT_NO_RESULT = {"PATH", "PWD"}


class Command:
    def __init__(self, parts: list[Any], folder: Path) -> None:
        texts = [os.fsdecode(part) for part in parts]
        has_shell = any(Path(text).name in _SHELLS for text in texts[:2])
        lines = [line for flag, line in pairwise(texts) if has_shell and flag == "-c"]
        line = " ".join(lines)
        self.variables = set(re.findall(r"\$\{?([A-Za-z_]\w*)", line)) - _AFFECT_NO_RESULT
        # A file that is only removed is not an input.
        line = re.sub(r"(^|[;&|])\s*rm\s[^;&|\n]*", r"\1", os.path.expandvars(line))
        quoted = _split(line, keep_quotes=True)
        words = [*texts, *(word for text in [*texts, line] for word in _split(text))]
        self._words = {*words, *_pieces(words)}
        self._patterns = {word for word in _pieces(quoted) if _is_pattern(word)}
        self._folders = [folder]
        for name in re.findall(r"""\bcd\s+("[^"]*"|'[^']*'|[^\s;&|)]+)""", line):
            self._folders.append(_below(self._folders[-1], name.strip("\"'")))

    def paths(self) -> set[Path]:
        """Each word as a path, from each folder that the command visits. Most do not exist."""
        return {_below(folder, word) for folder in self._folders for word in self._words}

    def programs(self) -> set[str]:
        """The words that may be found on PATH."""
        return {word for word in self._words if word[:1].isalpha()}

    def patterns(self) -> set[Path]:
        return {_below(folder, word) for folder in self._folders for word in self._patterns}


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _split(text: str, keep_quotes: bool = False) -> list[str]:
    with suppress(ValueError):
        return shlex.split(text, posix=not keep_quotes)
    return []


def _pieces(words: list[str]) -> list[str]:
    return [piece for word in words for piece in _SEPARATORS.split(word)]


def _is_pattern(word: str) -> bool:
    """A bare star is taken for multiplication, and not for a glob."""
    return glob.has_magic(word) and not re.search(r"""["'\\\s]""", word) and bool(word.strip("*"))


def _below(folder: Path, word: str) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(word)))  # noqa: PTH111 (never raises)
