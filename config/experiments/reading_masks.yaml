title: Jump 10 and Four Peaks 10 under masks
description: Four cells of Table 1 with the optimum moved. The experiment masked has all 99.
budget: 200000
runs: 6 # the fewest that can be judged against a published median
mask: true
algorithms:
  HEA-max-p: &hea
    {name: hea, herding: max, permute: true, population: 10, selection: 1, learning_rate: 5.0e-5}
  HEA-min-p: {<<: *hea, herding: min}
problems:
  J10: {name: jump, n: 100, gap: 10}
  FP10: {name: four_peaks, n: 100, threshold: 10}
