title: HEA's divergence
description: >
  The moment discrepancy of the six HEA variants, at three constant learning rates and at the
  decaying rate that the paper proposes. The report tests the paper's claims on these runs.

runs: 4
generations: 6000
record: [discrepancy]

algorithms:
  HEA-max: &constant
    name: hea
    herding: max
    permute: false
    population: 10
    selection: 1
    sweep: {learning_rate: [4e-4, 8e-4, 1.6e-3]}
  HEA-max-p: {<<: *constant, permute: true}
  HEA-min: {<<: *constant, herding: min}
  HEA-min-p: {<<: *constant, herding: min, permute: true}
  HEA-spin: {<<: *constant, herding: spin}
  HEA-spin-p: {<<: *constant, herding: spin, permute: true}

  # The rate starts at e/τ, or at e/(4τ) for the two permuted binary variants.
  HEA-max, decaying: &decaying
    {name: hea, herding: max, permute: false, population: 10, selection: 1, decay: 1500}
  HEA-max-p, decaying: &quartered {<<: *decaying, permute: true, learning_rate: 4.5305e-4}
  HEA-min, decaying: {<<: *decaying, herding: min}
  HEA-min-p, decaying: {<<: *quartered, herding: min}
  HEA-spin, decaying: {<<: *decaying, herding: spin}
  HEA-spin-p, decaying: {<<: *decaying, herding: spin, permute: true}

problems:
  BQP: {name: bqp, n: 100}
