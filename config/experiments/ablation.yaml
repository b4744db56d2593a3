title: HEA+ without each of its ingredients
description: On the families that HEA+ was tuned on, with other sizes and instances than Table 1's.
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
  J10: {name: jump, n: 90, gap: 10}
  FP10: {name: four_peaks, n: 90, threshold: 10}
  BQP: {name: bqp, n: 120, seed: 101}
  NK: {name: nk, n: 110, seed: 101}
  LA: {name: labs, n: 90}
  SC: {name: cancellation, n: 108}
  SCs: {name: sine_cancellation, n: 90}
  EP: {name: equal_products, n: 110, seed: 101}
  HIFF: {name: hiff, n: 128}
  LA (short): {name: labs, n: 90, budget: 2000}
  Trap (large): {name: trap, n: 400, budget: 80000}
  SC (large): {name: cancellation, n: 396, budget: 80000}
  SC (large, short): {name: cancellation, n: 1998, budget: 40000}
  FP10 (large, short): {name: four_peaks, n: 2000, threshold: 10, budget: 40000}
