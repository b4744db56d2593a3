"""Splits an instance file into its first line and its numbers, keeping line numbers for errors."""

import math
import re
from array import array
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from herdlab.formats.archive import open_text
from herdlab.formats.limits import EXACT, TOO_HEAVY, InstanceError, refusal

BLOCK = 2**18  # characters held as Python strings at a time
OPENING_COMMENTS = 100  # this many comments before the data are kept: one may name the format
KEYWORD = math.inf  # stands for a format's keyword among the numbers, which are all finite
COMMENT = re.compile(r"[c#](?<!\Sc).*")  # opened by # or by a word that starts with c
HEADER_WORDS = re.compile(r"(\s*p\s+\S+|\s*%%matrixmarket.*)?(.*)")


@dataclass(frozen=True)
class Numbers:
    """Numbers of a file, each with its line. Indexing selects from values and lines together."""

    path: Path
    values: NDArray[np.float64]
    lines: NDArray[np.intc]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, selection: slice | NDArray) -> "Numbers":
        return Numbers(self.path, self.values[selection], self.lines[selection])

    def rows(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where each line starts among the numbers, and how many it holds."""
        starts = np.flatnonzero(np.diff(self.lines, prepend=np.intc(0)))
        return starts, np.diff(starts, append=len(self))

    def error(self, position: int | np.integer, cause: str) -> InstanceError:
        return refusal(self.path, cause, int(self.lines[position]))

    def refuse(self, wrong: NDArray[np.bool_], cause: str) -> None:
        """Raise at the first wrong number, which replaces `{}` in the cause."""
        if wrong.any():
            position = wrong.argmax()
            raise self.error(position, cause.format(f"{self.values[position]:.15g}"))

    def integers(self, what: str, low: int, high: int) -> NDArray[np.int32]:
        self.refuse(self.values != np.trunc(self.values), f"{what} {{}} is not a whole number")
        outside = (self.values < low) | (self.values > high)
        self.refuse(outside, f"{what} {{}} is outside the range {low:,} to {high:,}")
        return self.values.astype(np.int32)

    def count(self, position: int, what: str, low: int, high: int) -> int:
        return int(self[position : position + 1].integers(f"the {what} count", low, high)[0])

    def exact_total(self) -> float:
        """The sum of the magnitudes. It is refused if it is too large to be exact in a float64."""
        totals = np.minimum(np.abs(self.values), EXACT).cumsum()
        self.refuse(totals >= EXACT, TOO_HEAVY)
        return float(totals[-1]) if len(self) else 0.0


class Scanner:
    """Reads up to the first line of data, so that a bad header is refused before the rest."""

    def __init__(self, path: Path, stream: TextIO) -> None:
        self.path, self.stream = path, stream
        self.line = 0
        self.words: list[str] = []  # of the first line of data
        comments: list[str] = []
        while not self.words:
            text = stream.readline()
            if not text:
                raise refusal(path, "the file holds no data", max(self.line, 1))
            self.line += 1
            # The c of `p cnf` or `coordinate` opens no comment.
            kind, rest = HEADER_WORDS.findall(self._normalise(text, self.line))[0]
            self.words = (kind + COMMENT.sub("", rest)).split()
            comments += COMMENT.findall(rest) if len(comments) < OPENING_COMMENTS else []
        self.comments = "\n".join(comments)

    def rewound(self) -> "Scanner":
        self.stream.seek(0)
        return Scanner(self.path, self.stream)

    def rest(self) -> str:
        """The text after the first line of data, in lower case and with its comments."""
        return self._normalise(self.stream.read(), self.line + 1)

    def unexpected(self, layout: str) -> InstanceError:
        found = quote(" ".join(self.words))
        return refusal(self.path, f"expected {layout}, found {found}", self.line)

    def header(self, skip: int = 0) -> Numbers:
        """The numbers of the first line, after `skip` words."""
        return self.numbers(" ".join(self.words[skip:]), self.line)

    def body(
        self, keywords: Collection[str] = (), end: str | None = None, header: bool = True
    ) -> Numbers:
        """The numbers after the header, if there is one, and before the mark `end`."""
        values, lines = array("d"), array("i")  # these grow in place
        line = self.line
        text = "\n" if header else " ".join(self.words) + "\n"
        while text:
            text = COMMENT.sub("", self._normalise(text, line))
            text, ended, _ = text.partition(end) if end else (text, "", "")
            block = self.numbers(text, line, keywords)
            values.frombytes(block.values.tobytes())
            lines.frombytes(block.lines.tobytes())
            line += text.count("\n")
            text = "" if ended else self.stream.read(BLOCK) + self.stream.readline()
        return Numbers(self.path, np.frombuffer(values), np.frombuffer(lines, np.intc))

    def check_count(self, terms: Numbers, declared: int, what: str, end: int = 0) -> None:
        """Compare the header's count with `terms`, which has one number for each term found.

        Too few are reported at the line `end`, or else at the last one.
        """
        if len(terms) != declared:
            cause = f"found {len(terms):,} {what} where the header declares {declared:,}"
            if len(terms) > declared:
                raise terms.error(declared, cause)
            last = int(terms.lines[-1]) if len(terms) else self.line
            raise refusal(self.path, f"{cause}; is the file truncated?", end or last)

    def _normalise(self, text: str, line: int) -> str:
        if "\0" in text:  # a tar header could otherwise pass for a comment
            line += text.count("\n", 0, text.index("\0"))
            cause = "binary data; the file must be text, plain or packed with gzip or xz alone"
            raise refusal(self.path, cause, line)
        return text.lower().replace("\N{MINUS SIGN}", "-").replace("\x1a", " ")  # DOS's end mark

    def numbers(self, text: str, line: int, keywords: Collection[str] = ()) -> Numbers:
        """The numbers of a piece of text that starts on `line`."""
        widths = list(map(len, map(str.split, text.split("\n"))))
        lines = np.arange(line, line + len(widths), dtype=np.intc).repeat(widths)
        words = text.split()
        stand_ins = dict.fromkeys(keywords, KEYWORD)
        try:
            spelled = map(stand_ins.get, words, words) if keywords else words
            values = np.fromiter(map(float, spelled), float, len(words))
            suspects = np.flatnonzero(~np.isfinite(values)).tolist()
        except ValueError:
            suspects = list(range(len(words)))
        for position in range(len(words)) if "_" in text else suspects:  # float() takes 1_0
            word = words[position]
            if word not in stand_ins and not _is_number(word):
                cause = f"expected a finite number, found {quote(word)}"
                if "," in word:
                    cause += "; separate numbers by spaces, and write decimals with a point"
                raise refusal(self.path, cause, int(lines[position]))
        return Numbers(self.path, values, lines)


@contextmanager
def scan(path: str | Path) -> Iterator[Scanner]:
    with open_text(Path(path)) as stream:
        yield Scanner(Path(path), stream)


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(float(word)) and "_" not in word
    except ValueError:
        return False


def quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")
