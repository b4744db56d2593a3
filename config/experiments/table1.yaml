# The paper's settings. docs/readings.md gives the reason for each choice that it leaves open.
title: Table 1 of Berny's Herding Evolutionary Algorithm
budget: 200000
runs: 20
algorithms:
  SA: {name: annealing, cooling: 1.05, acceptances: 50, initial_acceptance: 0.6, calibration: 100}
  LS: {name: local_search, patience: 50, strict: true}
  PBIL: {name: pbil, population: 10, selection: 1, learning_rate: 5.0e-3}
  HEA-max: {name: hea, herding: max, permute: false, population: 10, selection: 1, decay: 10000}
  HEA-max-p: {name: hea, herding: max, permute: true, population: 10, selection: 1, learning_rate: 5.0e-5}
  HEA-min: {name: hea, herding: min, permute: false, population: 10, selection: 1, decay: 10000}
  HEA-min-p: {name: hea, herding: min, permute: true, population: 10, selection: 1, learning_rate: 5.0e-5}
  HEA-spin: {name: hea, herding: spin, permute: false, population: 10, selection: 1, decay: 10000}
  HEA-spin-p: {name: hea, herding: spin, permute: true, population: 10, selection: 1, learning_rate: 5.0e-5}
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
