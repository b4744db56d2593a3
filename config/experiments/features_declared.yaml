title: Herding on the problem's own interactions (grey box)
description: >-
  Permuted spin HEA under random masks. The grey-box variants are told which variables interact,
  and herd on the subsets of those up to an order; the other sees values alone.
budget: 50000
runs: 10
mask: true
algorithms:
  All pairs: {name: hea}
  Grey box, order 2: {name: hea, features: declared}
  Grey box, order 3: {name: hea, features: {name: declared, order: 3}}
  Grey box, order 5: {name: hea, features: {name: declared, order: 5}}
problems:
  MS: {name: maxsat, n: 100, clauses: 400}
  NK: {name: nk, n: 100}
  Trap: {name: trap, n: 100}
