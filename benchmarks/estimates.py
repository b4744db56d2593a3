"""Checks the estimates of run time that jobs are planned by: python benchmarks/estimates.py

Each figure is a run's estimated time over its measured CPU time. It should lie between 2 and 50.
"""

from timing import header, nearest_size, row, seconds

import herdlab
from herdlab import catalog
from herdlab.experiments.jobs.estimate import estimate
from herdlab.run import run
from herdlab.settings import Settings

PROBLEMS = {"bits": ["onemax", "nk", "labs"], "reals": ["sphere", "rastrigin"]}
SIZES = [100, 3000]
LONGEST = 2  # estimated seconds for a run, which sets its budget


def ratio(name: str, n: int, algorithm_name: str) -> float:
    problem = catalog.define_problem(name, n=nearest_size(name, n))
    algorithm, settings = catalog.define_algorithm(algorithm_name), Settings(budget=200_000)
    while estimate(problem, algorithm, settings).seconds > LONGEST and settings.budget > 100:
        settings = Settings(budget=settings.budget // 2)
    objective = problem.build()
    measured = seconds(lambda seed: run(objective, algorithm, settings, seed), repeats=1)
    return estimate(problem, algorithm, settings).seconds / measured


if __name__ == "__main__":
    ratios = []
    for kind, problems in PROBLEMS.items():
        cases = [(problem, n) for problem in problems for n in SIZES]
        header(f"On {kind}", [f"`{problem}`, {n}" for problem, n in cases])
        for name in catalog.names(herdlab.Algorithm):
            if kind in catalog.algorithm_class(name).kinds:
                ratios += [ratio(*case, name) for case in cases]
                row(f"`{name}`", ratios[-len(cases) :])
    print(f"\nFrom {min(ratios):.1f} to {max(ratios):.1f}")
    if not 2 <= min(ratios) <= max(ratios) <= 50:
        raise SystemExit("an estimate is out of range")
