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
  F1: &pbo {name: ioh, suite: pbo, n: 100, function: 1}
  F2: {<<: *pbo, function: 2}
  F3: {<<: *pbo, function: 3}
  F4: {<<: *pbo, function: 4}
  F5: {<<: *pbo, function: 5}
  F6: {<<: *pbo, function: 6}
  F7: {<<: *pbo, function: 7}
  F8: {<<: *pbo, function: 8}
  F9: {<<: *pbo, function: 9}
  F10: {<<: *pbo, function: 10}
  F11: {<<: *pbo, function: 11}
  F12: {<<: *pbo, function: 12}
  F13: {<<: *pbo, function: 13}
  F14: {<<: *pbo, function: 14}
  F15: {<<: *pbo, function: 15}
  F16: {<<: *pbo, function: 16}
  F17: {<<: *pbo, function: 17}
  F18: {<<: *pbo, function: 18}
  F19: {<<: *pbo, function: 19}
  F20: {<<: *pbo, function: 20}
  F21: {<<: *pbo, function: 21}
  F22: {<<: *pbo, function: 22}
  F23: {<<: *pbo, function: 23}
  F24: {<<: *pbo, function: 24}
  F25: {<<: *pbo, function: 25}
