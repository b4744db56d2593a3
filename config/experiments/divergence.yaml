title: HEA's divergence
description: >-
  The moment discrepancy of the six HEA variants, at the paper's constant rate and two higher ones,
  and at its decaying rate. The report tests the paper's claims on these runs.
runs: 1
generations: 32000
record: [discrepancy]
algorithms:
  HEA-max: &constant
    {name: hea, herding: max, permute: false, sweep: {learning_rate: [5.0e-5, 1.0e-4, 2.0e-4]}}
  HEA-max-p: {<<: *constant, permute: true}
  HEA-min: {<<: *constant, herding: min}
  HEA-min-p: {<<: *constant, herding: min, permute: true}
  HEA-spin: {<<: *constant, herding: spin}
  HEA-spin-p: {<<: *constant, herding: spin, permute: true}
  # The rate starts at e/τ, or at e/(4τ) for the two permuted binary variants.
  HEA-max decaying: &decaying {name: hea, herding: max, permute: false, decay: 10000}
  HEA-max-p decaying: &quartered {<<: *decaying, permute: true, learning_rate: 6.7957e-5}
  HEA-min decaying: {<<: *decaying, herding: min}
  HEA-min-p decaying: {<<: *quartered, herding: min}
  HEA-spin decaying: {<<: *decaying, herding: spin}
  HEA-spin-p decaying: {<<: *decaying, herding: spin, permute: true}
problems:
  BQP: {name: bqp, n: 100, seed: 0}
  LA: {name: labs, n: 100}
