# table1.csv is Table 1 of Arnaud Berny, "Herding Evolutionary Algorithm", GECCO 2015 Companion,
# doi:10.1145/2739482.2764660. A cell of ours is compared with it only under these settings.
experiments: [table1, maxsat2013, other_instances, masked]
statistic: median
scores: {HEA-max-p: [PBIL, SA, LS]}

algorithms:
  SA:
    about: Simulated annealing by single flips, with geometric cooling.
    runs: 20
    settings:
      {name: annealing, cooling: 1.05, acceptances: 50, initial_acceptance: 0.6, calibration: 100}
  LS:
    about: Local search by single flips, which restarts after 50 rejections in a row.
    runs: 20
    settings: {name: local_search, patience: 50, strict: true}
  PBIL:
    about: >-
      Population-based incremental learning: it draws each bit independently, and moves the
      probabilities towards the best of 10 points.
    runs: 20
    settings: {name: pbil, population: 10, selection: 1, learning_rate: 5.0e-3}
  HEA-max:
    about: Herding on bits that maximises an inner product, in fixed order.
    runs: 1 # the paper takes HEA in fixed order to be deterministic
    settings: &fixed
      name: hea
      weights: closed_form
      features: all
      herding: max
      permute: false
      pair_weight: 1
      population: 10
      selection: 1
      learning_rate: null
      decay: 10000
  HEA-max-p:
    about: The same in permuted order. The paper sums up its results with this one.
    runs: 20
    settings: &permuted {<<: *fixed, permute: true, learning_rate: 5.0e-5, decay: null}
  HEA-min:
    about: Herding on bits that minimises a distance, in fixed order.
    runs: 1
    settings: {<<: *fixed, herding: min}
  HEA-min-p:
    about: The same in permuted order.
    runs: 20
    settings: {<<: *permuted, herding: min}
  HEA-spin:
    about: Herding on spins of ±1, where maximising and minimising are the same, in fixed order.
    runs: 1
    settings: {<<: *fixed, herding: spin}
  HEA-spin-p:
    about: The same in permuted order.
    runs: 20
    settings: {<<: *permuted, herding: spin}

problems:
  J5:
    title: Jump 5
    about: The number of ones, but 0 for the 4 counts just below the optimum, which is all ones.
    settings:
      <<: &all
        {n: 100, maximize: true, budget: 200000, generations: null, seconds: null, target: null,
         start: null, mask: false, noise: null}
      name: jump
      gap: 5
  J10:
    title: Jump 10
    about: The same with a gap of 9 counts. A search that does not cross it ends at 90.
    settings: {<<: *all, name: jump, gap: 10}
  FP5:
    title: Four Peaks 5
    about: The longer of the leading ones and the trailing zeros, plus 100 if both exceed 5.
    settings: {<<: *all, name: four_peaks, threshold: 5}
  FP10:
    title: Four Peaks 10
    about: The same, with the bonus only if both exceed 10.
    settings: {<<: *all, name: four_peaks, threshold: 10}
  BQP:
    about: Boolean quadratic programming, a random quadratic function. The paper's instance is unpublished.
    settings: {<<: *all, name: bqp}
    instance: unpublished
  MS:
    title: MaxSAT
    about: The satisfied clauses among 1,000 random ones of three literals.
    settings: {<<: *all, name: maxsat, n: 80, clauses: 1000, k: 3}
    instance: 77546b3bead9842a231f395ffeb024a0f66289b7b35e8f8ecbf46e6f986bad9a # s3v80c1000-1.cnf
  NK:
    title: NK landscape
    about: A sum of random tables, each on a bit and 3 others. The paper's instance is unpublished.
    settings: {<<: *all, name: nk, k: 3}
    instance: unpublished
  LA:
    title: LABS
    about: Low-autocorrelation binary sequences; the value is the merit factor.
    settings: {<<: *all, name: labs}
  SC:
    title: Summation Cancellation
    about: The bits code 11 numbers; the value is the sum of the magnitudes of their running sums.
    settings: &chain
      {<<: *all, name: cancellation, n: 99, maximize: false, coding: offset, bar_optimum: false}
  SCs:
    title: Sine Cancellation
    about: Summation Cancellation in which each number is added to the sine of the sum before it.
    settings: {<<: *chain, name: sine_cancellation}
  EP:
    title: Equal Products
    about: >-
      The bits split random numbers into two groups; the value is the gap between their products.
      The paper's instance is unpublished.
    settings: {<<: *all, name: equal_products, maximize: false}
    instance: unpublished
