"""One algorithm a file, named as in `herdlab.optimize`. `parts/` holds the low-level work."""
