"""A transform is a problem around a problem, its `inner`."""
