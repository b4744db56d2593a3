# Edit this file or study.py, and run `snakemake --cores all` again: only what changed is rerun.
# `herdlab list` shows the algorithms, the problems and their parameters.
title: My study
budget: 5000 # evaluations in a run
runs: 10 # of each algorithm on each problem or instance
algorithms:
  SA: {name: annealing}
  EA: {name: one_plus_one}
problems:
  # Your own function.
  Loads: {name: study.py:imbalance, n: 40, maximize: false}
  # A class of instances, compared instance by instance.
  NK: {name: nk, n: 50, instances: 10}
  # A fixed target, compared by the evaluations that it takes.
  OneMax: {name: onemax, n: 50, target: optimum}
