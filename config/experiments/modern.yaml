title: HEA+ beside today's baselines
description: Table 1's functions under random masks. SA, PBIL and HEA-max-p have the paper's settings, and the others their defaults.
budget: 200000
runs: 10
mask: true
algorithms:
  SA: {name: annealing, cooling: 1.05, acceptances: 50, initial_acceptance: 0.6, calibration: 100}
  PBIL: {name: pbil, population: 10, selection: 1, learning_rate: 5.0e-3}
  HEA-max-p: {name: hea, herding: max, permute: true, population: 10, selection: 1, learning_rate: 5.0e-5}
  HEA-spin-p: {name: hea}
  LS: {name: local_search}
  GA: {name: ga}
  RS: {name: random_search}
  (1+1) EA: {name: one_plus_one}
  Fast EA: {name: one_plus_one, mutation: heavy_tailed}
  UMDA: {name: umda}
  GOMEA: {name: gomea}
  HEA+: {name: hea_plus}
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
