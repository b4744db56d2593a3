"""Table 1's cells beside HNCO, the C++ library of the paper's author.

Each figure is HNCO's CPU time divided by herdlab's, for the same budget. HNCO's start-up and its
reading of the instance are left out. It has spin herding only, which stands for all three kinds.
Its program `ffgen` must lie beside `hnco`.
"""

import argparse
import contextlib
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from timing import ROOT, command, header, nearest_size, row, seconds

import herdlab
from herdlab import scaffold

TABLE = YAML(typ="safe").load(ROOT / "config/experiments/table1.yaml")
HEA = "-l 5e-5 --hea-bound-moment false"
ALGORITHMS = {
    "SA": ("-A 200 --sa-beta-ratio 1.05", ["SA"]),
    "LS": ("-A 100 --restart --rls-strict", ["LS"]),
    "PBIL": ("-A 500 -l 5e-3", ["PBIL"]),
    "HEA, permuted": (f"-A 900 {HEA}", ["HEA-max-p", "HEA-min-p", "HEA-spin-p"]),
    "HEA, fixed order": (
        f"-A 901 {HEA} --hea-randomize-bit-order false",
        ["HEA-max", "HEA-min", "HEA-spin"],
    ),
}
FUNCTIONS = {
    "jump": 30,
    "four_peaks": 40,
    "labs": 81,
    "cancellation": 100,
    "sine_cancellation": 101,
}
GENERATED = {"bqp": 162, "maxsat": 70, "nk": 60, "equal_products": 90}


def both_problems(entry: dict[str, Any], n: int, ffgen: Path) -> tuple[Any, list[Any]]:
    """The problem for herdlab, and the flags that give HNCO one of the same kind and size."""
    parameters = dict(entry)
    name = parameters.pop("name")
    if n != 100:
        parameters["n"] = nearest_size(name, n)
        if name == "maxsat":
            parameters["clauses"] = n * entry["clauses"] // entry["n"]
    flags = ["-F", (FUNCTIONS | GENERATED)[name], "-s", parameters["n"]]
    if name in GENERATED:
        flags += ["-p", f"{name}.txt"]
        command(ffgen, *flags, "--ms-num-clauses", parameters.get("clauses", 1), "--seed", 1)
    else:
        flags += ["-t", parameters.get("gap", parameters.get("threshold", 1))]
    return herdlab.problem(name, **parameters), flags


def compare(hnco: Path, n: int, algorithms: list[str], longest: float) -> float:
    """Print the ratios, and return the time that HNCO would take for all the runs."""
    problems = [both_problems(e, n, hnco.with_name("ffgen")) for e in TABLE["problems"].values()]
    header(f"n = {n}", [*TABLE["problems"], "Geometric mean", "herdlab, ns"])
    whole = 0.0
    for label in algorithms:
        options, entries = ALGORITHMS[label]
        ratios, costs = [], []
        for problem, flags in problems:
            words = [hnco, *options.split(), *flags]
            start_up = hnco_seconds(words, 1, longest / 10)
            budget = affordable_budget(words, start_up, longest)
            total = hnco_seconds(words, budget, longest / 2)
            ours = statistics.mean(herdlab_seconds(problem, entry, budget) for entry in entries)
            ratios.append((total - start_up) / ours)
            costs.append(ours / budget * 1e9)
            whole += total * TABLE["budget"] / budget * len(entries) * TABLE["runs"]
        row(label, [*ratios, *map(statistics.geometric_mean, (ratios, costs))])
    return whole


def affordable_budget(words: list[Any], start_up: float, longest: float) -> int:
    """Table 1's budget, or less if HNCO would need more than about `longest` seconds for it."""
    budget = 20
    while budget < TABLE["budget"]:
        taken = command(*words, "-b", budget).cpu - start_up
        if taken > max(longest / 50, start_up / 2):  # well above the noise in the start-up
            return min(int(budget * longest / taken), TABLE["budget"])
        budget *= 10
    return TABLE["budget"]


def hnco_seconds(words: list[Any], budget: int, within: float) -> float:
    """The median over five seeds, or over as many as start `within` these seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < within:
        times.append(command(*words, "-b", budget, "--seed", len(times)).cpu)
    return statistics.median(times)


def herdlab_seconds(problem: Any, label: str, budget: int) -> float:
    parameters = dict(TABLE["algorithms"][label])
    name = parameters.pop("name")
    # The first call only has to compile.
    return seconds(
        lambda k: herdlab.optimize(problem, name, budget=budget if k else 20, seed=k, **parameters)
    )


def whole_table(theirs: float) -> None:
    scaffold.init(Path("cold"))
    cold = os.environ | {"HERDLAB_CACHE": str(Path("cache").resolve())}
    words = (sys.executable, "-m", "snakemake", "--cores", "all", "results/table1/table.md")
    cpu, wall, _ = command(*words, cwd="cold", env=cold)
    print(
        f"\nTable 1 from a cold cache: {cpu:.0f} s of CPU, {wall:.0f} s of wall time. "
        f"HNCO: {theirs:.0f} s, {theirs / cpu:.1f} times as long."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hnco", type=Path, help="the hnco program, optimised for this machine")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 333, 1000])
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=list(ALGORITHMS))
    parser.add_argument(
        "--seconds", type=float, default=10, help="cut the budget where HNCO would take longer"
    )
    parser.add_argument("--whole", action="store_true", help="time the whole workflow too")
    options = parser.parse_args()
    if options.whole and set(options.algorithms) != set(ALGORITHMS):
        parser.error("--whole needs all the algorithms")
    if options.hnco is None:
        print("Skipped: the comparison needs --hnco PATH.")
        return
    hnco = options.hnco.resolve()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for n in options.sizes:
            theirs = compare(hnco, n, options.algorithms, options.seconds)
            if n == 100 and options.whole:
                whole_table(theirs)


if __name__ == "__main__":
    main()
