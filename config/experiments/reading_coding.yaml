title: Summation cancellation in two's complement
description: >-
  Four cells of Table 1 in the coding of the author's library, where all zeros is optimal: with
  that point barred, and as it is for the first 100 evaluations.
budget: 200000
runs: 10
algorithms:
  HEA-max-p: &hea
    {name: hea, herding: max, permute: true, population: 10, selection: 1, learning_rate: 5.0e-5}
  HEA-min-p: {<<: *hea, herding: min}
problems:
  SC: {name: cancellation, n: 99, coding: twos_complement, bar_optimum: true}
  SCs: {name: sine_cancellation, n: 99, coding: twos_complement, bar_optimum: true}
  SC opening: {name: cancellation, n: 99, coding: twos_complement, budget: 100}
  SCs opening: {name: sine_cancellation, n: 99, coding: twos_complement, budget: 100}
