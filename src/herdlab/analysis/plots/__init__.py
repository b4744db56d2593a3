"""Figures. Each function returns a matplotlib Figure, and `style.save` writes it."""
