title: Bit-string algorithms on the lecture's functions
description: >-
  Sixteen Gray-coded bits a variable, beside GA and PSO on reals, at equal evaluations.
  The optimum is shifted for each run, since the box's centre has a special code.
budget: 40000
runs: 20
mask: true
algorithms:
  GA: {name: ga}
  PSO: {name: pso}
  GA-gray: {name: ga, encoding: &gray {name: gray, bits: 16}}
  GA-binary: {name: ga, encoding: {name: binary, bits: 16}}
  SA: {name: annealing, encoding: *gray}
  LS: {name: local_search, encoding: *gray}
  PBIL: {name: pbil, encoding: *gray}
  HEA-spin-p: {name: hea, herding: spin, permute: true, encoding: *gray}
problems:
  Sphere: {name: sphere, n: 30}
  Rosenbrock: {name: rosenbrock, n: 30}
  Rastrigin: {name: rastrigin, n: 30}
  Griewank: {name: griewank, n: 30}
