title: PSO's inertia and neighbourhood
description: The reconstructed PSO of the lecture, with one setting changed at a time.

runs: 30
generations: 400

algorithms:
  PSO: &pso
    name: pso
    population: 20
    inertia: 0.6
    personal_weight: 1.2
    neighbourhood_weight: 1.2
    topology: ring
    neighbours: 3
    velocity_range: 5.12
    boundary: none
    sweep: {inertia: [0.3, 0.6, 0.75, 0.9]}
  PSO ring: {<<: *pso, sweep: {neighbours: [3, 7, 20]}}

problems:
  Sphere: {name: sphere, n: 30, bounds: [-5.12, 5.12]}
  Rastrigin: {name: rastrigin, n: 30, bounds: [-5.12, 5.12]}
