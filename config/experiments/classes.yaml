title: Three algorithms on two problem classes
budget: 20000
runs: 5
algorithms:
  SA: {name: annealing}
  PBIL: {name: pbil}
  HEA: {name: hea}
problems:
  NK: {name: nk, n: 100, instances: 15}
  BQP: {name: bqp, n: 100, instances: 15}
