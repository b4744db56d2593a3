title: The 25 problems of IOHprofiler's PBO suite
description: At n = 100, under random masks. It needs the ioh package.
budget: 50000
runs: 10
mask: true
algorithms:
  SA: {name: annealing}
  PBIL: {name: pbil}
  HEA-max-p: {name: hea, herding: max, permute: true}
  Fast EA: {name: one_plus_one, mutation: heavy_tailed}
  UMDA: {name: umda}
  GOMEA: {name: gomea}
  HEA+: {name: hea_plus}
problems:
  PBO:
    name: ioh
    suite: pbo
    n: 100
    sweep:
      function: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25]
