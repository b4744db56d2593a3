"""Kernels and parameters that several problems share."""
