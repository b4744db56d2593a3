# ga_pso.csv is the table of the lecture "Swarm Intelligence for Machine Learning: An Introduction
# to Genetic Algorithms and Particle Swarm Optimization". A cell of ours is compared with it only
# under these settings: two readings of each of its rows.
experiments: [ga_pso]
statistic: mean

algorithms:
  GA:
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
    row: GA
    runs: 30
    settings: {<<: *ga, elite: 0, parents: 20, boundary: clamp}
  PSO-printed:
    row: PSO
    runs: 30
    settings: {<<: *pso, personal_weight: 2, neighbourhood_weight: 2, boundary: clamp}

problems:
  Sphere:
    settings: &sphere
      name: sphere
      n: 30
      bounds: [-5.12, 5.12]
      maximize: false
      budget: null
      generations: 400
      target: null
      mask: false
      noise: null
  Rosenbrock: {settings: {<<: *sphere, name: rosenbrock, generations: 20000}}
  Rastrigin: {settings: {<<: *sphere, name: rastrigin}}
  Griewank: {settings: {<<: *sphere, name: griewank}}
