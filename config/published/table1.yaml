# table1.csv is Table 1 of Arnaud Berny, "Herding Evolutionary Algorithm", GECCO 2015 Companion,
# doi:10.1145/2739482.2764660. A cell of ours is compared with it only under these settings.
experiments: [table1, maxsat2013, masked]
statistic: median
scores: {HEA-max-p: [PBIL, SA, LS]}

algorithms:
  SA:
    runs: 20
    settings:
      {name: annealing, cooling: 1.05, acceptances: 50, initial_acceptance: 0.6, calibration: 100}
  LS:
    runs: 20
    settings: {name: local_search, patience: 50, strict: true}
  PBIL:
    runs: 20
    settings: {name: pbil, population: 10, selection: 1, learning_rate: 5.0e-3}
  HEA-max:
    runs: 1 # the paper takes HEA in fixed order to be deterministic
    settings: &fixed
      name: hea
      weights: closed_form
      herding: max
      permute: false
      pair_weight: 1
      population: 10
      selection: 1
      learning_rate: null
      decay: 10000
  HEA-max-p:
    runs: 20
    settings: &permuted {<<: *fixed, permute: true, learning_rate: 5.0e-5, decay: null}
  HEA-min: {runs: 1, settings: {<<: *fixed, herding: min}}
  HEA-min-p: {runs: 20, settings: {<<: *permuted, herding: min}}
  HEA-spin: {runs: 1, settings: {<<: *fixed, herding: spin}}
  HEA-spin-p: {runs: 20, settings: {<<: *permuted, herding: spin}}

problems:
  J5:
    settings:
      <<: &all
        {n: 100, maximize: true, budget: 200000, generations: null, target: null, mask: false, noise: null}
      name: jump
      gap: 5
  J10: {settings: {<<: *all, name: jump, gap: 10}}
  FP5: {settings: {<<: *all, name: four_peaks, threshold: 5}}
  FP10: {settings: {<<: *all, name: four_peaks, threshold: 10}}
  BQP: {settings: {<<: *all, name: bqp}, instance: unpublished}
  MS:
    settings: {<<: *all, name: maxsat, n: 80, clauses: 1000, k: 3}
    instance: 77546b3bead9842a231f395ffeb024a0f66289b7b35e8f8ecbf46e6f986bad9a # s3v80c1000-1.cnf
  NK: {settings: {<<: *all, name: nk, k: 3}, instance: unpublished}
  LA: {settings: {<<: *all, name: labs}}
  SC:
    settings: &chain
      {<<: *all, name: cancellation, n: 99, maximize: false, coding: offset, bar_optimum: false}
  SCs: {settings: {<<: *chain, name: sine_cancellation}}
  EP: {settings: {<<: *all, name: equal_products, maximize: false}, instance: unpublished}
