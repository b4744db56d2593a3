# ga_pso.csv is the table of the lecture "Swarm Intelligence for Machine Learning: An Introduction
# to Genetic Algorithms and Particle Swarm Optimization". A cell of ours is compared with it only
# under these settings. Each of its rows has two readings: reconstructed, and as printed.
experiments: [ga_pso]
statistic: mean

algorithms:
  GA:
    about: >-
      A genetic algorithm on reals, reconstructed: the best 10 of 20 survive and breed 10 children.
      These settings were fitted to the published table, so its matches are weak evidence.
    runs: 30
    settings: &ga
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
      reevaluate: null
      encoding: null
  PSO:
    about: >-
      Particle swarm optimisation with 20 particles in a ring, reconstructed: the inertia multiplies
      the whole velocity update, as in the course's lab code, and nothing bounds the positions.
    runs: 30
    settings: &pso
      name: pso
      neighbourhood_best: fresh
      population: 20
      inertia: 0.6
      personal_weight: 1.2
      neighbourhood_weight: 1.2
      topology: ring
      neighbours: 3
      graph: null
      velocity_range: 5.12
      velocity_limit: null
      boundary: none
      reevaluate: null
  GA-printed:
    about: The lecture's GA as printed, without survivors and with positions held in the box.
    row: GA
    runs: 30
    settings: {<<: *ga, elite: 0, parents: 20, boundary: clamp}
  PSO-printed:
    about: The lecture's formula and parameters as printed, with positions held in the box.
    row: PSO
    runs: 30
    settings: {<<: *pso, personal_weight: 2, neighbourhood_weight: 2, boundary: clamp}

problems:
  Sphere:
    about: The sum of squares, a round bowl.
    settings: &sphere
      name: sphere
      n: 30
      bounds: {low: -5.12, high: 5.12}
      maximize: false
      budget: null
      generations: 400
      target: null
      mask: false
      noise: null
      seconds: null
      start: null
  Rosenbrock:
    about: A narrow, curved valley.
    settings: {<<: *sphere, name: rosenbrock, generations: 20000}
  Rastrigin:
    about: A bowl with a deep local minimum near every whole point.
    settings: {<<: *sphere, name: rastrigin}
  Griewank:
    about: A shallow bowl less a product of cosines.
    settings: {<<: *sphere, name: griewank}
