"""Whether the differences between algorithms are significant."""
