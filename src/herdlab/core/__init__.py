"""Compilation, vectors, random numbers and the evaluator: what every kernel stands on."""
