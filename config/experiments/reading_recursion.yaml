title: Table 1 with the printed recursion
description: Four cells of Table 1, with herding's weights updated by the paper's recursion.
budget: 200000
runs: 6 # the fewest that can be judged against a published median
algorithms:
  HEA-max-p: &hea
    name: hea
    weights: recursion
    herding: max
    permute: true
    population: 10
    selection: 1
    learning_rate: 5.0e-5
  HEA-min-p: {<<: *hea, herding: min}
problems:
  BQP: {name: bqp, n: 100, seed: 0}
  LA: {name: labs, n: 100}
