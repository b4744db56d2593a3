title: The 24 functions of BBOB
description: At n = 10, with one run on each of 15 instances, to within 1e-8 of the optimum. It needs the ioh package.
budget: 20000
runs: 1
target: {value: optimum, tolerance: 1.0e-8}
algorithms:
  HEA-real: {name: hea_real}
  CMA-ES: {name: cma_es}
  L-SHADE: {name: differential_evolution}
  PSO: {name: pso}
  GA: {name: ga}
  HEA+ Gray: {name: hea_plus, encoding: {name: gray, bits: 16}}
  RS: {name: random_search}
problems:
  F1: &bbob {name: ioh, suite: bbob, n: 10, instances: 15, function: 1}
  F2: {<<: *bbob, function: 2}
  F3: {<<: *bbob, function: 3}
  F4: {<<: *bbob, function: 4}
  F5: {<<: *bbob, function: 5}
  F6: {<<: *bbob, function: 6}
  F7: {<<: *bbob, function: 7}
  F8: {<<: *bbob, function: 8}
  F9: {<<: *bbob, function: 9}
  F10: {<<: *bbob, function: 10}
  F11: {<<: *bbob, function: 11}
  F12: {<<: *bbob, function: 12}
  F13: {<<: *bbob, function: 13}
  F14: {<<: *bbob, function: 14}
  F15: {<<: *bbob, function: 15}
  F16: {<<: *bbob, function: 16}
  F17: {<<: *bbob, function: 17}
  F18: {<<: *bbob, function: 18}
  F19: {<<: *bbob, function: 19}
  F20: {<<: *bbob, function: 20}
  F21: {<<: *bbob, function: 21}
  F22: {<<: *bbob, function: 22}
  F23: {<<: *bbob, function: 23}
  F24: {<<: *bbob, function: 24}
