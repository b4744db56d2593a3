"""From an experiment file to stored runs. Workers import this package, so it imports nothing."""
