title: GA and PSO under noise
description: >-
  Gaussian noise of deviation 1, with one sample or five for a candidate, and with or without
  re-evaluation of survivors. Every sample counts, and the values shown are free of noise.
budget: 40000
runs: 30
algorithms:
  GA: {name: ga, reevaluate: false}
  GA-reevaluating: {name: ga, reevaluate: true}
  PSO: {name: pso, reevaluate: false}
  PSO-reevaluating: {name: pso, reevaluate: true}
problems:
  Sphere: {name: sphere, n: 30, noise: 1}
  Sphere-span5: {name: sphere, n: 30, noise: {sd: 1, span: 5}}
  Rastrigin: {name: rastrigin, n: 30, noise: 1}
  Rastrigin-span5: {name: rastrigin, n: 30, noise: {sd: 1, span: 5}}
