"""The algorithms' mean ranks at their defaults, by kind of problem, size and budget. It needs ioh.

Each run of each problem ranks the algorithms by their values, 1 being the best. A row gives the
three best means. No timing enters, so the table is the same on every machine.
"""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata
from timing import header, row

import herdlab

SEEDS = 8
ALGORITHMS = {
    "Bits": "annealing ga gomea hea hea_plus local_search one_plus_one pbil random_search umda",
    "Reals": "cma_es differential_evolution ga hea_real pso random_search",
}
SETTINGS = [  # kind, n, budget, the deviation of added noise
    *(("Bits", n, budget, None) for n in (50, 200) for budget in (300, 3000, 30_000)),
    ("Bits", 50, 3000, 2),
    *(("Reals", n, budget, None) for n in (5, 20) for budget in (200, 2000, 20_000)),
    ("Reals", 5, 2000, 2),
]


def trials(kind: str, n: int) -> Iterator[tuple[herdlab.Objective, dict]]:
    if kind == "Reals":
        for function in range(1, 25):
            for seed in range(2):
                about = {"suite": "bbob", "function": function, "instance": 201 + seed, "n": n}
                yield herdlab.problem("ioh", **about), {"seed": seed}
    else:
        for name in "bqp", "labs", "leading_ones", "maxsat", "nk", "onemax":
            problem = herdlab.problem(name, n=n)
            yield from ((problem, {"seed": seed, "mask": True}) for seed in range(SEEDS))


header("Kind", ["n", "Budget", "Best", "Second", "Third"])
for kind, n, budget, noise in SETTINGS:
    names, ranks = ALGORITHMS[kind].split(), []
    for problem, options in trials(kind, n):
        runs = (herdlab.optimize(problem, a, budget=budget, noise=noise, **options) for a in names)
        ranks.append(rankdata([-run.value if problem.maximize else run.value for run in runs]))
    means = np.mean(ranks, axis=0)
    best = [f"`{names[k]}` {means[k]:.1f}" for k in np.argsort(means, kind="stable")[:3]]
    row(kind + ", noisy" * bool(noise), [n, f"{budget:,}", *best])
