title: HEA+ on a thousand and on ten thousand variables
description: >-
  Under random masks, with every algorithm's defaults. Two are left out: HEA would take minutes to
  hours for a run on all pairs, and random search has no chance at these sizes.
budget: 200000
runs: 6
mask: true
algorithms:
  SA: {name: annealing}
  PBIL: {name: pbil}
  LS: {name: local_search}
  GA: {name: ga}
  (1+1) EA: {name: one_plus_one}
  Fast EA: {name: one_plus_one, mutation: heavy_tailed}
  UMDA: {name: umda}
  GOMEA: {name: gomea}
  HEA+: {name: hea_plus}
problems:
  J5: {name: jump, gap: 5, sweep: &sizes {n: [1000, 10000]}}
  FP10: {name: four_peaks, threshold: 10, sweep: *sizes}
  Trap: {name: trap, sweep: *sizes}
  SC: {name: cancellation, sweep: {n: [999, 9999]}}
  NK (n=1000): {name: nk, n: 1000, instances: 3}
  NK (n=10000): {name: nk, n: 10000}
  MS (n=1000): {name: maxsat, n: 1000, clauses: 5000, instances: 3}
  BQP (n=1000): {name: bqp, n: 1000}
  LA (n=1000): {name: labs, n: 1000}
