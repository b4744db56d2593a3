# Two readings of each algorithm; docs/readings.md explains them.
title: The lecture's comparison of GA and PSO
runs: 30
generations: 400
algorithms:
  GA: &ga # fitted to the lecture's table; no publication states these settings
    name: ga
    population: 20
    elite: 10
    parents: 10
    selection: roulette
    crossover: one_point
    crossover_probability: 0.6
    mutation_probability: 0.05
    mutation_range: 0.5
    boundary: none
  PSO: &pso # v = 0.6·(v + 2r(p − x) + 2r(n − x))
    name: pso
    population: 20
    inertia: 0.6
    personal_weight: 1.2
    neighbourhood_weight: 1.2
    topology: ring
    neighbours: 3
    velocity_range: 5.12
    boundary: none
  GA-printed: {<<: *ga, elite: 0, parents: 20, boundary: clamp}
  PSO-printed: {<<: *pso, personal_weight: 2, neighbourhood_weight: 2, boundary: clamp}
problems:
  Sphere: {name: sphere, n: 30, bounds: [-5.12, 5.12]}
  Rosenbrock: {name: rosenbrock, n: 30, bounds: [-5.12, 5.12], generations: 20000}
  Rastrigin: {name: rastrigin, n: 30, bounds: [-5.12, 5.12]}
  Griewank: {name: griewank, n: 30, bounds: [-5.12, 5.12]}
