title: Which features does herding need?
description: Permuted spin HEA, with nothing changed but its features, under random masks.
budget: 50000
runs: 10
mask: true
algorithms:
  None: {name: hea, features: none}
  n pairs: {name: hea, features: {name: random, degree: 1}}
  4n pairs: {name: hea, features: random}
  Learned pairs: {name: hea, features: learned}
  All pairs: {name: hea}
  4n triples: {name: hea, features: {name: random, order: 3}}
  4n quadruples: {name: hea, features: {name: random, order: 4}}
problems:
  J5: {name: jump, n: 100, gap: 5}
  FP10: {name: four_peaks, n: 100, threshold: 10}
  BQP: {name: bqp, n: 100}
  MS: {name: maxsat, n: 100, clauses: 400}
  NK: {name: nk, n: 100}
  LA: {name: labs, n: 100}
  SC: {name: cancellation, n: 99}
  Trap: {name: trap, n: 100}
