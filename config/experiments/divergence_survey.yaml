title: HEA's divergence on all of the paper's functions
description: >-
  The claims on the learning rate, at the paper's own constant and decaying rates.
  The default report tests them on two functions only.
runs: 2
generations: 32000
record: [discrepancy]
algorithms:
  HEA-max: &constant {name: hea, herding: max, permute: false, learning_rate: 5.0e-5}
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
  J5: {name: jump, n: 100, gap: 5}
  J10: {name: jump, n: 100, gap: 10}
  FP5: {name: four_peaks, n: 100, threshold: 5}
  FP10: {name: four_peaks, n: 100, threshold: 10}
  BQP: {name: bqp, n: 100, seed: 0}
  MS: {name: maxsat, n: 80, clauses: 1000, k: 3, seed: 0}
  NK: {name: nk, n: 100, k: 3, seed: 0}
  LA: {name: labs, n: 100}
  SC: {name: cancellation, n: 99}
  SCs: {name: sine_cancellation, n: 99}
  EP: {name: equal_products, n: 100, seed: 0}
