title: The paper's own MaxSAT instance
description: s3v80c1000-1 of the Max-SAT Evaluation 2013, whose best known value is 956.
budget: 200000
runs: 20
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
  MS:
    name: maxsat
    url: https://raw.githubusercontent.com/wohnjayne/eda-suite/3e71b2b73abcd10891efeca72d7efa1a02cc53d0/resources/s3v80c1000-1.cnf
    sha256: 77546b3bead9842a231f395ffeb024a0f66289b7b35e8f8ecbf46e6f986bad9a
    targets: [950, 953, 956]
