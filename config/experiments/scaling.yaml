title: How the time to the optimum grows with n
budget: 1000000
runs: 20
target: optimum
algorithms:
  (1+1) EA: {name: one_plus_one}
  GOMEA: {name: gomea}
problems:
  OneMax: {name: onemax, sweep: &sizes {n: [25, 50, 100, 200]}}
  LeadingOnes: {name: leading_ones, sweep: *sizes}
