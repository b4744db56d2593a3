# Bits and reals, and labels that a path, a shell, a spreadsheet or a page could misread.
budget: 600
runs: 3
algorithms:
  (1+1) EA: {name: ga}
  h± 50% {x}: {name: ga, population: 8}
problems:
  a/b: {name: jump, n: 20, gap: 3}
  =x: {name: labs, n: 24}
  <b>: {name: rastrigin, n: 4}
