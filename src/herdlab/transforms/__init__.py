"""Transforms wrap a problem, their `inner`, and change the points that reach it."""
