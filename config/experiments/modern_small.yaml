title: HEA+ on small budgets
description: At n = 100, under random masks, with every algorithm's defaults.
runs: 10
mask: true
algorithms:
  SA: {name: annealing}
  PBIL: {name: pbil}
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
  J5: {name: jump, n: 100, gap: 5, sweep: &budgets {budget: [300, 2000]}}
  FP10: {name: four_peaks, n: 100, threshold: 10, sweep: *budgets}
  BQP: {name: bqp, n: 100, instances: 10, sweep: *budgets}
  MS: {name: maxsat, n: 100, clauses: 1000, instances: 10, sweep: *budgets}
  NK: {name: nk, n: 100, instances: 10, sweep: *budgets}
  LA: {name: labs, n: 100, sweep: *budgets}
  SC: {name: cancellation, n: 99, sweep: *budgets}
  SCs: {name: sine_cancellation, n: 99, sweep: *budgets}
  EP: {name: equal_products, n: 100, instances: 10, sweep: *budgets}
  Trap: {name: trap, n: 100, sweep: *budgets}
