title: PSO's inertia and neighbourhood
description: The reconstructed PSO of the lecture, over a grid of these two settings.
runs: 30
generations: 400
algorithms:
  PSO:
    name: pso
    population: 20
    personal_weight: 1.2
    neighbourhood_weight: 1.2
    topology: ring
    velocity_range: 5.12
    boundary: none
    sweep: {inertia: [0.3, 0.6, 0.85], neighbours: [3, 7, 20]}
problems:
  Rastrigin: {name: rastrigin, n: 30, bounds: [-5.12, 5.12]}
