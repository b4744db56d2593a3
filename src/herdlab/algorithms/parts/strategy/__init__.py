"""The evolution strategy that `cma_es` and `hea_real` share. Begin reading at `restarts.py`."""
