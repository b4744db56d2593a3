"""A table that is ready to be typeset in any format."""

from dataclasses import dataclass
from typing import NamedTuple

BEATEN = "▽"
MOST_COLUMNS = 12  # a screen shows a table with more problems transposed

Heading = tuple[str, str]  # a label, and the marks after it


class TableEntry(NamedTuple):
    text: str
    detail: str = ""  # in smaller type: the dispersion and the success rate
    bold: bool = False
    beaten: bool = False  # significantly worse than another algorithm


class Arranged(NamedTuple):
    """A table in rows and columns. `corner` is the heading of the first column."""

    corner: str
    columns: list[Heading]
    rows: list[tuple[Heading, list[TableEntry]]]


@dataclass(frozen=True)
class Table:
    algorithms: list[str]
    marks: dict[str, str]  # by problem: what follows its label, such as "ERT ↓"
    entries: dict[tuple[str, str], TableEntry]  # by (algorithm, problem)
    caption: str
    may_transpose: bool = True  # false for a table that keeps a published layout

    @property
    def is_long(self) -> bool:
        """Whether a screen shows it better with a row for each problem."""
        return self.may_transpose and len(self.marks) > max(MOST_COLUMNS, len(self.algorithms))

    def arranged(self, transposed: bool) -> Arranged:
        """With algorithms in rows or, if `transposed`, in columns."""
        algorithms, problems = [(a, "") for a in self.algorithms], list(self.marks.items())
        if transposed:
            rows = [(p, [self.entries[a, p[0]] for a in self.algorithms]) for p in problems]
            return Arranged("Problem", algorithms, rows)
        rows = [(a, [self.entries[a[0], p] for p in self.marks]) for a in algorithms]
        return Arranged("Algorithm", problems, rows)
