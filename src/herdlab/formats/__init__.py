"""Readers of instance files. Each returns checked NumPy arrays or raises `InstanceError`."""
