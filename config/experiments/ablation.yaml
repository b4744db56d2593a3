title: HEA+ without each of its ingredients
description: On the problems that HEA+ was tuned on, which differ from Table 1's in size and instance.
budget: 200000
runs: 10
mask: true
algorithms:
  HEA+: {name: hea_plus}
  no local search: {name: hea_plus, polish: 0}
  no mutation: {name: hea_plus, mutate: false}
  no merging: {name: hea_plus, merge: false}
  no memory: {name: hea_plus, remember: false}
  coupled pull: {name: hea_plus, turnover: 1, pull: [0, 1]}
  little herding: {name: hea_plus, polish: 0.99}
problems:
  J6: {name: jump, n: 120, gap: 6}
  J10: {name: jump, n: 90, gap: 10}
  FP6: {name: four_peaks, n: 120, threshold: 6}
  FP10: {name: four_peaks, n: 90, threshold: 10}
  BQP: {name: bqp, n: 120, seed: 101}
  MS: {name: maxsat, n: 90, clauses: 1100, seed: 101}
  NK: {name: nk, n: 110, seed: 101}
  LA: {name: labs, n: 90}
  SC: {name: cancellation, n: 108}
  SCs: {name: sine_cancellation, n: 90}
  EP: {name: equal_products, n: 110, seed: 101}
  HIFF: {name: hiff, n: 128}
  LA (short): {name: labs, n: 90, budget: 2000}
  Trap (large): {name: trap, n: 800, budget: 160000}
  SC (large): {name: cancellation, n: 792, budget: 160000}
