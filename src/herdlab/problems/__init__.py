"""One problem a file, named as in `herdlab.problem`. `parts/` holds what several share."""
