"""Copies of matplotlib's default font that are quick to embed in a PDF."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
from fontTools.ttLib import TTFont
from matplotlib.font_manager import fontManager

from herdlab.core.cache_folder import cache_folder
from herdlab.experiments.storage.output import atomic

FILES = "DejaVuSans.ttf", "DejaVuSans-Oblique.ttf"
OPENTYPE_LAYOUT_TABLES = "GDEF", "GPOS", "GSUB", "MATH"


def prefer_lean_copies() -> None:
    """Draw with copies of DejaVu Sans that have every glyph and the kerning, but no ligatures.

    matplotlib parses a font's layout tables anew for each PDF, which takes a quarter of the time
    to save a small figure.
    """
    for name in FILES:
        original = Path(mpl.get_data_path(), "fonts/ttf", name)
        copy = cache_folder().absolute() / f"fonts-{mpl.__version__}" / name
        with suppress(OSError):  # without a cache to write to, the original serves
            if not copy.exists():
                _write_lean_copy(original, copy)
            # Of the fonts that fit equally well, matplotlib takes the first.
            entries = [entry for entry in fontManager.ttflist if Path(entry.fname) == original]
            fontManager.ttflist[:0] = [replace(entry, fname=str(copy)) for entry in entries]


def _write_lean_copy(original: Path, copy: Path) -> None:
    with TTFont(original, recalcTimestamp=False) as font, atomic(copy) as temporary:
        for table in set(OPENTYPE_LAYOUT_TABLES).intersection(font.keys()):
            del font[table]
        font.save(temporary)
