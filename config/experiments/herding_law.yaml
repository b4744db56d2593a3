title: Herding alone, towards a fixed target
description: >-
  How fast each herding variant, and independent sampling, approach the moments of uniform bits and
  of a Markov chain. The function plays no part. The report tests the paper's 1/t law on these runs.
runs: 3
generations: 50 # each is larger than the last, and together they hold about 33,000 samples
record: [discrepancy]
algorithms:
  max: &fixed {name: fixed_target, herding: max, permute: false, sweep: {correlation: [0, 0.8]}}
  max-p: {<<: *fixed, permute: true}
  min: {<<: *fixed, herding: min}
  min-p: {<<: *fixed, herding: min, permute: true}
  spin: {<<: *fixed, herding: spin}
  spin-p: {<<: *fixed, herding: spin, permute: true}
  independent: {name: fixed_target, sampler: independent, sweep: {correlation: [0, 0.8]}}
problems:
  OneMax: {name: onemax, n: 32}
