"""From an experiment file to its cells, with each mistake named by its line."""
