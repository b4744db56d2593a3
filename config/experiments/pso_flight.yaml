title: A swarm in two dimensions
description: One short run of the reconstructed PSO of the lecture, with its positions recorded.
runs: 1
generations: 60
algorithms:
  PSO:
    name: pso
    population: 20
    inertia: 0.6
    personal_weight: 1.2
    neighbourhood_weight: 1.2
    topology: ring
    neighbours: 3
    velocity_range: 5.12
    boundary: none
    record: [positions]
problems:
  Rastrigin: {name: rastrigin, n: 2, bounds: [-5.12, 5.12]}
