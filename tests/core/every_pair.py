"""Print a digest of one run of every algorithm on every problem that it can take."""

import hashlib
import sys
import tempfile
from pathlib import Path

import herdlab
from herdlab import catalog

folder = Path(tempfile.mkdtemp(dir=sys.argv[1]))
edges = [f"{i} {j} {(i * j % 7 - 3) / 10}" for i in range(1, 30) for j in range(i + 1, 31, 3)]
(folder / "graph").write_text("\n".join([f"30 {len(edges)}", *edges]))
parameters = {
    "qubo": {"path": folder / "graph", "format": "biqmac"},
    "maxcut": {"path": folder / "graph"},
    "nk": {"n": 200},  # large enough for lazy learning, and to be followed by flips
}
variants = [(name, {}) for name in catalog.names(herdlab.Algorithm)] + [
    ("hea", {"herding": "max", "permute": False, "selection": 3}),
    ("hea", {"herding": "min", "mask": True, "noise": 0.5}),
]

for name in sorted(set(catalog.names(herdlab.Problem)) - {"ioh"}):
    problem = herdlab.problem(name, **parameters.get(name, {}))
    for algorithm, options in variants:
        if problem.kind not in catalog.algorithm_class(algorithm).kinds:
            if problem.kind == "bits":
                continue
            options = options | {"encoding": "gray"}
        result = herdlab.optimize(problem, algorithm, budget=1500, seed=1, **options)
        print(
            name, algorithm, hashlib.sha1(result.x.tobytes() + result.trace.tobytes()).hexdigest()
        )
