"""Copies of matplotlib's default font that are quick to embed in a PDF."""

import atexit
import tempfile
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
from fontTools.ttLib import TTFont
from matplotlib.font_manager import fontManager

FILES = "DejaVuSans.ttf", "DejaVuSans-Oblique.ttf"
OPENTYPE_LAYOUT_TABLES = "GDEF", "GPOS", "GSUB", "MATH"


def prefer_lean_copies() -> None:
    """Draw with copies of DejaVu Sans that have every glyph and the kerning, but no ligatures.

    matplotlib parses a font's layout tables anew for each PDF. That takes a quarter of the time to
    save a small figure, and longer than making these copies once.
    """
    folder = tempfile.TemporaryDirectory(prefix="herdlab-fonts-")
    atexit.register(folder.cleanup)
    for name in FILES:
        original, copy = Path(mpl.get_data_path(), "fonts/ttf", name), Path(folder.name, name)
        with TTFont(original, recalcTimestamp=False) as font:
            for table in set(OPENTYPE_LAYOUT_TABLES).intersection(font.keys()):
                del font[table]
            font.save(copy)
        # Of fonts that fit equally well, matplotlib takes the first.
        entries = [entry for entry in fontManager.ttflist if Path(entry.fname) == original]
        fontManager.ttflist[:0] = [replace(entry, fname=str(copy)) for entry in entries]
