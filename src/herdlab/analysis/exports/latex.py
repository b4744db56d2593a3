"""A table in LaTeX that fits a two-column page.

A large table is transposed, wrapped and split, but its type is never shrunk. TeX need not be
installed, so widths are estimated from the characters.
"""

import re
from itertools import chain
from typing import NamedTuple

from herdlab.analysis import notation
from herdlab.analysis.exports.layout import Arranged, Heading, Table, TableEntry

# In points. The page is that of `article` with `twocolumn`; ACM's and IEEE's are wider.
COLUMN, PAGE = 229, 469
ROW_LABEL, COLUMN_LABEL = 130, 62  # longer labels are wrapped
GUTTER = 7
MOST_LINES = 44  # in a float, which leaves room for its caption
TYPE = r"\fontsize{8}{10}\selectfont\setlength{\tabcolsep}{3.5pt}"
# Upper bounds on the widths of characters, in Computer Modern at 8 points. That font is wider
# than Times and Libertine.
WIDTHS = {" .,:;'!|[]il": 2.9, "()-fjtrsI": 3.5, "0123456789/abcdeghknopquvxyz↑↓†–": 4.8}
CAPITAL, WIDEST = 6.7, 9.0
UNKNOWN = 48.0  # a character that LaTeX lacks is written out as <U+1234>
BOLD = 1.16  # as a factor


class Fragment(NamedTuple):
    """LaTeX code, with the size that it takes on the page."""

    code: str
    width: float
    lines: int = 1


def _width(text: str) -> float:
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    for letters, width in WIDTHS.items():
        if letter in letters:
            return width
    if letter.isascii():
        return WIDEST if letter in "mMW@%" else CAPITAL
    return UNKNOWN if "U+" in notation.latex(letter) else WIDEST


def _wrapped(text: str, limit: float) -> list[str]:
    """Break between words, and within one that is too long for a line."""
    lines = [""]
    for word in re.findall(r"\s*\S+", text):
        for piece in word if _width(word) > limit else [word]:
            if lines[-1] and _width(lines[-1] + piece) > limit:
                lines.append("")
            lines[-1] = (lines[-1] + piece).lstrip()
    return lines


def _heading(heading: Heading, limit: float, side: str) -> Fragment:
    label, mark = heading
    lines = [label] if label in notation.SYMBOLS else _wrapped(label, limit)
    codes, widths = list(map(notation.latex, lines)), list(map(_width, lines))
    if mark and widths[-1] + _width(" " + mark) > limit:
        codes.append(notation.latex(mark))
        widths.append(_width(mark))
    elif mark:
        codes[-1] += r"\," + notation.latex(mark)
        widths[-1] += _width(" " + mark)
    if len(codes) == 1:
        return Fragment(codes[0], widths[0])
    stacked, anchor = r"\\".join(codes), "t" if side == "l" else "b"
    code = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"
    return Fragment(code, max(widths), len(codes))


def _numbers(text: str) -> Fragment:
    """Numbers in math mode, where a minus is as wide as a capital, and "e" becomes "× 10"."""
    digits = sum(map(str.isdigit, text))
    others = _width(re.sub(r"\d", "", text)) + 3.2 * text.count("-") + 12 * text.count("e")
    return Fragment(notation.latex_numbers(text), 4.25 * digits + others)


def _entry(entry: TableEntry) -> tuple[Fragment, Fragment]:
    """The figure, to be set flush right, and what follows it flush left."""
    figure = _numbers(entry.text)
    if entry.bold:
        figure = Fragment(rf"{{\boldmath{figure.code}}}", BOLD * figure.width)
    parts = list(map(_numbers, entry.detail.split()))
    code = "".join(rf"\,{{\fontsize{{7}}{{10}}\selectfont{part.code}}}" for part in parts)
    width = sum(part.width + 1.5 for part in parts)
    return figure, Fragment(code + r"$^\bigtriangledown$" * entry.beaten, width + 7 * entry.beaten)


def _blocks(arranged: Arranged) -> list[Fragment]:
    """Tabulars, none wider than the page or higher than a float."""
    heads = [_heading(heading, COLUMN_LABEL, "c") for heading in arranged.columns]
    names = [_heading(heading, ROW_LABEL, "l") for heading, _ in arranged.rows]
    cells = [list(map(_entry, entries)) for _, entries in arranged.rows]
    margin = max(_width(arranged.corner), *(name.width for name in names))
    widths = [
        GUTTER + max(head.width, sum(max(row[j][k].width for row in cells) for k in (0, 1)))
        for j, head in enumerate(heads)
    ]
    top = 2 + max(head.lines for head in heads)  # the rules and the space between blocks count too
    blocks = []
    for columns in _packed(widths, PAGE - margin - GUTTER / 2):
        for rows in _packed([name.lines for name in names], MOST_LINES - top):
            titles = (rf"\multicolumn{{2}}{{c}}{{{heads[j].code}}}" for j in columns)
            body = (
                [names[i].code, *(box.code for j in columns for box in cells[i][j])] for i in rows
            )
            lines = [
                rf"\begin{{tabular}}{{@{{}}l{'r@{}l' * len(columns)}}}",
                r"\toprule",
                " & ".join([arranged.corner, *titles]) + r" \\",
                r"\midrule",
                *(" & ".join(line) + r" \\" for line in body),
                r"\bottomrule",
                r"\end{tabular}",
            ]
            width = margin + sum(widths[j] for j in columns) + GUTTER / 2
            blocks.append(
                Fragment("\n".join(lines), width, top + sum(names[i].lines for i in rows))
            )
    return blocks


def _packed(sizes: list[float] | list[int], room: float) -> list[list[int]]:
    """Consecutive indices, in groups whose sizes fit into `room`."""
    groups: list[list[int]] = []
    used = float("inf")
    for index, size in enumerate(sizes):
        if used + size > room:
            groups.append([])
            used = 0
        groups[-1].append(index)
        used += size
    return groups


def _fitted(table: Table) -> list[Fragment]:
    """Transpose the table only if that takes fewer pieces, or brings it into one column."""
    ways = [
        _blocks(table.arranged(transposed)) for transposed in sorted({False, table.may_transpose})
    ]
    return min(ways, key=lambda blocks: (len(blocks), _environment(blocks) != "table"))


def _environment(blocks: list[Fragment]) -> str:
    return "table" if max(block.width for block in blocks) <= COLUMN else "table*"


def _joined(blocks: list[Fragment]) -> str:
    return "\\par\\medskip\n".join(block.code for block in blocks)


def tabulars(table: Table) -> str:
    """The table without a float, for authors who write their own."""
    blocks = _fitted(table)
    return (
        f"% To \\input in a {_environment(blocks)}, with \\usepackage{{booktabs}}. A caption:\n"
        f"% {notation.latex(table.caption)}\n"
        f"{{{TYPE}%\n{_joined(blocks)}}}\n"
    )


def floats(table: Table, name: str) -> str:
    """Whole floats, the first with the caption and the label tab:NAME."""
    blocks = _fitted(table)
    environment, label = _environment(blocks), "tab:" + re.sub(r"[^A-Za-z0-9_-]+", "-", name)
    first = rf"\caption{notation.latex(table.caption)}\label{{{label}}}"
    later = rf"\caption{{Table~\ref{{{label}}}, continued.}}"
    groups = _packed([block.lines for block in blocks], MOST_LINES)
    pieces = (
        [
            rf"\begin{{{environment}}}[tp]",
            later if number else first,
            rf"\centering{TYPE}\smallskip",
            _joined([blocks[index] for index in group]),
            rf"\end{{{environment}}}",
        ]
        for number, group in enumerate(groups)
    )
    return "\n".join([r"% To \input, with \usepackage{booktabs}.", *chain(*pieces), ""])
