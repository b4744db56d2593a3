title: The lecture's PSO with a stale neighbourhood best
description: The reconstructed PSO, with the neighbourhood best kept as the course's lab code keeps it.
runs: 30
generations: 400
algorithms:
  PSO:
    name: pso
    neighbourhood_best: stale
    population: 20
    inertia: 0.6
    personal_weight: 1.2
    neighbourhood_weight: 1.2
    topology: ring
    neighbours: 3
    velocity_range: 5.12
    boundary: none
problems:
  Sphere: {name: sphere, n: 30, bounds: [-5.12, 5.12]}
  Rosenbrock: {name: rosenbrock, n: 30, bounds: [-5.12, 5.12], generations: 20000}
  Rastrigin: {name: rastrigin, n: 30, bounds: [-5.12, 5.12]}
  Griewank: {name: griewank, n: 30, bounds: [-5.12, 5.12]}
