"""Labels and numbers as they are shown in HTML, LaTeX, Markdown and figures.

A label from the paper, such as HEA-max-p, gets the paper's notation. Any other label is the user's
text, and is escaped.
"""

import math
import re
from typing import NamedTuple

from markupsafe import Markup, escape
from pylatexenc.latexencode import unicode_to_latex


class Symbol(NamedTuple):
    text: str  # with {} where the indexed letter goes
    letter: str
    below: str  # the subscript
    above: str = ""  # the superscript


SYMBOLS = {
    f"HEA-{herding}{suffix}": Symbol("HEA ({})", "h", index, suffix[1:])
    for herding, index in {"max": "max", "min": "min", "spin": "±"}.items()
    for suffix in ("", "-p")
} | {f"{name}{t}": Symbol("{}", name, str(t)) for name in ("J", "FP") for t in (5, 10)}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def html(label: str) -> Markup:
    if (symbol := SYMBOLS.get(label)) is None:
        return escape(label)
    indexed = f"{symbol.letter}<sub>{symbol.below}</sub>"
    if symbol.above:
        indexed = f"{symbol.letter}<sup>{symbol.above}</sup><sub>{symbol.below}</sub>"
    return Markup(f'<span class="symbol" title="{label}">{symbol.text.format(indexed)}</span>')


def _math(symbol: Symbol) -> str:
    letter = symbol.letter if symbol.letter == "h" else rf"\mathrm{{{symbol.letter}}}"
    below = r"\pm" if symbol.below == "±" else rf"\mathrm{{{symbol.below}}}"
    above = f"^{symbol.above}" if symbol.above else ""
    return symbol.text.format(f"${letter}{above}_{{{below}}}$")


def latex(label: str) -> str:
    if label in SYMBOLS:
        return _math(SYMBOLS[label])
    text = unicode_to_latex(label, unknown_char_policy="unihex", unknown_char_warning=False)
    # As text, these come from a font that a plain TeX embeds as a bitmap, which publishers refuse.
    text = re.sub(r"\\text(uparrow|downarrow|dagger)\b", r"$\\\1$", text)
    return f"{{{text}}}"  # braces, or a leading [ or * would be read as an option of \\


def matplotlib(label: str) -> str:
    if (symbol := SYMBOLS.get(label)) is None:
        return label.replace("$", r"\$")
    if symbol.below.isdigit():  # plain text is much quicker to draw than mathematics
        return symbol.letter + symbol.below.translate(_SUBSCRIPTS)
    return _math(symbol)


def markdown(label: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~]", r"\\\g<0>", " ".join(label.split()))


def number(value: float) -> str:
    """Whole numbers in full; others to two decimals, or three significant digits below 1."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if abs(value) < 1e15 and value == round(value):
        return str(round(value))
    if 1 <= abs(value) < 1e9:
        return f"{value:.2f}"
    return f"{value:#.3g}" if 1e-3 <= abs(value) < 1 else f"{value:.2e}"


_EXPONENT = re.compile(r"e\+?(-?)0*(\d+)")


def html_numbers(text: str) -> Markup:
    """Typeset the numbers in a table cell: powers of ten, and true minus signs."""
    return Markup(_EXPONENT.sub(r"×10<sup>\1\2</sup>", str(escape(text))).replace("-", "−"))


def latex_numbers(text: str) -> str:
    text = _EXPONENT.sub(r"\\times10^{\1\2}", text)
    for sign, command in {"±": r"\pm", "∞": r"\infty", "–": r"\mbox{--}", "%": r"\%"}.items():
        text = text.replace(sign, command)
    return f"${text}$"
