title: Herding on reals, on the lecture's functions
description: Each algorithm has its defaults, and the evaluations of the lecture's PSO.
budget: 8020
runs: 30
algorithms:
  HEA-real: {name: hea_real}
  CMA-ES: {name: cma_es}
  L-SHADE: {name: differential_evolution}
  PSO: {name: pso}
  GA: {name: ga}
problems:
  Sphere: {name: sphere, n: 30}
  Rosenbrock: {name: rosenbrock, n: 30, budget: 400020}
  Rastrigin: {name: rastrigin, n: 30}
  Griewank: {name: griewank, n: 30}
