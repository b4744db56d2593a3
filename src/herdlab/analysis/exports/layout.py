"""A table that is ready to be typeset in any format."""

from dataclasses import dataclass
from typing import NamedTuple

BEATEN = "▽"
MOST_COLUMNS = 12  # on a screen

Heading = tuple[str, str]  # a label, and the marks after it


class TableEntry(NamedTuple):
    text: str
    detail: str = ""  # in smaller type: the dispersion and the success rate
    bold: bool = False
    beaten: bool = False


class Arranged(NamedTuple):
    corner: str
    columns: list[Heading]
    rows: list[tuple[Heading, list[TableEntry]]]


@dataclass(frozen=True)
class Table:
    algorithms: list[str]
    marks: dict[str, str]  # by problem: its measure and better direction, or our own instance
    entries: dict[tuple[str, str], TableEntry]  # by (algorithm, problem)
    caption: str
    may_turn: bool = True  # a published layout may not

    @property
    def is_long(self) -> bool:
        """Whether a screen shows it better turned."""
        return self.may_turn and len(self.marks) > max(MOST_COLUMNS, len(self.algorithms))

    def arranged(self, turned: bool) -> Arranged:
        """With algorithms in rows or, if `turned`, in columns."""
        algorithms, problems = [(a, "") for a in self.algorithms], list(self.marks.items())
        if turned:
            rows = [(p, [self.entries[a, p[0]] for a in self.algorithms]) for p in problems]
            return Arranged("Problem", algorithms, rows)
        rows = [(a, [self.entries[a[0], p] for p in self.marks]) for a in algorithms]
        return Arranged("Algorithm", problems, rows)
