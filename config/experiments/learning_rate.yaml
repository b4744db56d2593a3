title: HEA's learning rate
description: An example of a sweep. The paper's rate is 5e-5, one over the number of generations.
budget: 200000
runs: 10
algorithms:
  HEA-max-p:
    name: hea
    herding: max
    sweep: &rates {learning_rate: [6.25e-6, 1.25e-5, 2.5e-5, 5.0e-5, 1.0e-4, 2.0e-4, 4.0e-4]}
  HEA-spin-p: {name: hea, herding: spin, sweep: *rates}
problems:
  BQP: {name: bqp, n: 100}
  LA: {name: labs, n: 100}
  SC: {name: cancellation, n: 99}
