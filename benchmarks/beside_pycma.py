"""Evaluations beside pycma's on BBOB: `python beside_pycma.py FOLDER`. It needs cma and ioh.

Runs are kept in FOLDER, since pycma's are slow. After a change, delete those of herdlab.
"""

import sys
from pathlib import Path

from bbob_runs import FUNCTIONS, HELD_OUT, ours, pycma, ratios, reached, runs, speed_up
from timing import header, row

SIZES = [2, 5, 10, 20, 40]
ALGORITHMS = ["cma_es", "hea_real", "differential_evolution"]
SURROGATE_SIZES, SURROGATE_BUDGET, SURROGATE_INSTANCES = [2, 5, 10], 250, 3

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
    row("`hea_real`, functions held out", [speed_up(*pair, HELD_OUT) for pair in pairs])

    header("Targets reached, of 51", SIZES)
    for name, by_size in ({"pycma": peer} | own).items():
        row(name, list(map(reached, by_size)))

    for name in "hea_real", "cma_es":
        header(f"`{name}` by function", SIZES)
        by_size = list(map(ratios, peer, own[name]))
        for function in FUNCTIONS:
            row(f"f{function}", [found.get(function, "none") for found in by_size])

    header(f"Within {SURROGATE_BUDGET}·n", ["lq-CMA-ES over `hea_real`", "Its targets", "Ours"])
    for n in SURROGATE_SIZES:
        surrogate, herded = (
            runs(name, run, n, SURROGATE_BUDGET * n, folder, SURROGATE_INSTANCES)
            for name, run in [("lq", pycma("fmin_lq_surr2")), ("hea_real", ours("hea_real"))]
        )
        row(f"n = {n}", [speed_up(surrogate, herded), reached(surrogate), reached(herded)])
