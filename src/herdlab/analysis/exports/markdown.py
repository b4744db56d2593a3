"""A table in Markdown."""

from herdlab.analysis import notation
from herdlab.analysis.exports.layout import BEATEN, Table, TableEntry


def typeset(table: Table) -> str:
    def cell(entry: TableEntry) -> str:
        figure = f"**{entry.text}**" if entry.bold else entry.text
        return " ".join(filter(None, [figure, entry.detail, BEATEN * entry.beaten]))

    corner, columns, rows = table.arranged(table.is_long)
    head = [f"{notation.markdown(label)} {mark}".strip() for label, mark in columns]
    lines = [[corner, *head], [":--"] + ["--:"] * len(head)]
    for (label, mark), entries in rows:
        lines.append([f"{notation.markdown(label)} {mark}".strip(), *map(cell, entries)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{table.caption}\n"
