title: Table 1's random functions on many instances
description: >-
  The paper's instances of BQP, NK and EP are unpublished. Could each of its columns be that of one
  more instance like these?
budget: 200000
runs: 5 # on each instance; the paper's 20 would take four times as long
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
  BQP: {name: bqp, n: 100, instances: 20} # enough for a prediction interval of 90%
  NK: {name: nk, n: 100, k: 3, instances: 20}
  EP: {name: equal_products, n: 100, instances: 20}
