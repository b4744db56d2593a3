title: Swaps against HEA and annealing
budget: 20000
runs: 10
algorithms:
  HEA: {name: hea}
  SA: {name: annealing}
  Swaps: {name: examples/swaps.py:Swaps, sweep: {most: [2, 4]}}
problems:
  Knapsack: {name: examples/knapsack.py:profit, n: 50, maximize: true}
  LABS: {name: labs, n: 50}
