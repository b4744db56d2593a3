"""Runs that together use every algorithm's and problem's kernels. As a script, it prints them.

An algorithm is compiled once for all problems, and a problem once for all algorithms. So not every
pair needs a run: each problem meets a few algorithms, and each algorithm several problems.
"""

import hashlib
import json

import numpy as np

import herdlab
from herdlab import catalog

I, J = np.indices((30, 30))  # noqa: E741
WEIGHTS = np.where((I - J) % 3 == 1, (I * J % 7 - 3) / 10, 0)
PARAMETERS = {
    "qubo": {"matrix": WEIGHTS},
    "maxcut": {"matrix": WEIGHTS + WEIGHTS.T},
    "nk": {"n": 200},  # large enough for lazy learning, and for the cache of evaluations
}
VARIANTS = [(name, {}) for name in catalog.names(herdlab.Algorithm)] + [
    ("hea", {"herding": "max", "permute": False, "selection": 3}),
    ("hea", {"herding": "min", "mask": True, "noise": 0.5}),
]
FOR_EVERY_PROBLEM = "pbil", "annealing", "pso"  # full evaluations, flips, and reals
FOR_EVERY_ALGORITHM = "nk", "labs", "bqp", "rastrigin", "rosenbrock"


def digests():
    """A checksum of each run's solution and trace."""
    found = {}
    for name in sorted(set(catalog.names(herdlab.Problem)) - {"ioh"}):
        problem = herdlab.problem(name, **PARAMETERS.get(name, {}))
        for algorithm, options in VARIANTS:
            if not (name in FOR_EVERY_ALGORITHM or algorithm in FOR_EVERY_PROBLEM):
                continue
            if problem.kind not in catalog.algorithm_class(algorithm).kinds:
                if problem.kind == "bits":
                    continue
                options = options | {"encoding": "gray"}
            result = herdlab.optimize(problem, algorithm, budget=1500, seed=1, **options)
            digest = hashlib.sha1(result.x.tobytes() + result.trace.tobytes())
            found[f"{algorithm} {options} on {name}"] = digest.hexdigest()
    return found


if __name__ == "__main__":
    print(json.dumps(digests()))
