"""Evaluations beside pycma's on BBOB: `python beside_pycma.py FOLDER`. It needs cma and ioh.

Runs are kept in FOLDER, since pycma's are slow. After a change, delete those of herdlab.
"""

import sys
from pathlib import Path

from bbob_runs import FUNCTIONS, HELD_OUT, TUNED_ON, ours, pycma, ratios, reached, runs, speed_up
from timing import header, row

SIZES = [2, 5, 10, 20, 40]
ALGORITHMS = ["cma_es", "hea_real", "differential_evolution"]
SURROGATE_SIZES, SURROGATE_BUDGET, SURROGATE_INSTANCES = [2, 5, 10], 250, [1, 2, 3]

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    peer = [runs("pycma", pycma("fmin2"), n, 2000 * n, folder) for n in SIZES]
    own = {
        name: [runs(name, ours(name), n, 2000 * n, folder) for n in SIZES] for name in ALGORITHMS
    }
    header("pycma's evaluations over those of", SIZES)
    for name in ALGORITHMS:
        row(f"`{name}`", list(map(speed_up, peer, own[name])))
    pairs = list(zip(peer, own["hea_real"], strict=True))
    for label, functions in ("tuned on", TUNED_ON), ("held out", HELD_OUT):
        row(f"`hea_real`, functions {label}", [speed_up(*pair, functions) for pair in pairs])

    header("Targets reached, of 51", SIZES)
    for name, by_size in ({"pycma": peer} | own).items():
        row(name, list(map(reached, by_size)))

    header("`hea_real` by function", SIZES)
    for function in FUNCTIONS:
        row(f"f{function}", [ratios(*pair).get(function, "none") for pair in pairs])

    header(f"Within {SURROGATE_BUDGET}·n", ["lq-CMA-ES over `hea_real`", "Its targets", "Ours"])
    for n in SURROGATE_SIZES:
        surrogate, herded = (
            runs(name, run, n, SURROGATE_BUDGET * n, folder, SURROGATE_INSTANCES)
            for name, run in [("lq", pycma("fmin_lq_surr2")), ("hea_real", ours("hea_real"))]
        )
        row(f"n = {n}", [speed_up(surrogate, herded), reached(surrogate), reached(herded)])
