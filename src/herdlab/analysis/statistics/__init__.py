"""Whether the differences between algorithms are significant.

Importing scipy.stats takes longer than all the tests of most experiments. The analysis therefore
writes `import scipy`, which loads a submodule only when it is used, and keeps scipy.stats out of
what every page runs.
"""
