"""How close herding comes to the limit that the CPU sets, in CPU ns a sample.

The bare loop makes the same loads, stores and arithmetic on the matrices as a generation of ten
samples does. It decides nothing, shuffles nothing, and evaluates nothing.
"""

import argparse

import numpy as np
from timing import header, row, seconds

import herdlab
from herdlab.algorithms.parts.greedy import BLOCK
from herdlab.algorithms.parts.herding import Herd
from herdlab.algorithms.parts.variant import Variant
from herdlab.algorithms.parts.weights import LANES, Pass
from herdlab.core.arrays import padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import element, exact_muladd, load, store


@kernel(allocates=False)
def bare_pass(herd: Herd, values: np.ndarray, plan: Pass) -> None:
    for k in range(0, herd.rows, BLOCK):
        a, b, c, d = herd.turn(k), herd.turn(k + 1), herd.turn(k + 2), herd.turn(k + 3)
        xa, xb = element(values, k), element(values, k + 1)
        xc, xd = element(values, k + 2), element(values, k + 3)
        for j in range(0, herd.width(), LANES):
            if herd.permute or j + LANES > a.column:
                columns, sums = herd.columns(j), load(herd.field, j, LANES)
                sums = exact_muladd(xa, herd.update(a, columns, plan), sums)
                sums = exact_muladd(xb, herd.update(b, columns, plan), sums)
                sums = exact_muladd(xc, herd.update(c, columns, plan), sums)
                sums = exact_muladd(xd, herd.update(d, columns, plan), sums)
                store(herd.field, j, sums)


@kernel(allocates=False)
def bare_generations(herd: Herd, values: np.ndarray, count: int) -> None:
    for pair in range(5 * count):
        if pair % 5:
            bare_pass(herd, values, herd.plan(True, False, True))
        else:
            bare_pass(herd, values, herd.plan(True, True, True))
        bare_pass(herd, values, herd.plan(False, False, False))


def compare(n: int, permute: bool) -> list[float]:
    generations = max(10**8 // n**2, 2)
    herd = Herd(n, Variant(permute=permute), Random(0, "search"))
    herd.sample_rows(zeros((3, padded(n, 64)), np.uint8))  # which leaves a random order
    values, problem = zeros(herd.rows, np.float32), herdlab.problem("onemax", n=n)
    bare = seconds(lambda _: bare_generations(herd, values, generations))
    whole = seconds(
        lambda k: herdlab.optimize(problem, "hea", budget=10 * generations, permute=permute, seed=k)
    )
    return [bare / generations * 1e8, whole / generations * 1e8, whole / bare]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000])
    header("ns a sample", ["Bare loop", "HEA on OneMax", "HEA / bare loop"])
    for n in parser.parse_args().sizes:
        row(f"Permuted, n = {n}", compare(n, True))
        row(f"Fixed order, n = {n}", compare(n, False))
