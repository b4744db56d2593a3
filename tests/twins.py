"""Slow, obviously right versions of the problems and the generator, written from the formulas."""

import hashlib
import itertools
import math
from fractions import Fraction

import numpy as np

from herdlab import catalog

WORD = 2**64 - 1


def stream(seed, purpose):
    """The 64-bit words of 32 interleaved xoroshiro128++ generators."""
    state = hashlib.shake_256(f"{purpose} {seed}".encode()).digest(512)
    words = [int.from_bytes(state[8 * k : 8 * k + 8], "little") for k in range(64)]
    lanes = [xoroshiro(words[k], words[32 + k]) for k in range(32)]
    return map(next, itertools.cycle(lanes))


def xoroshiro(a, b):
    def rotate(x, k):
        return (x << k | x >> (64 - k)) & WORD

    while True:
        yield (rotate((a + b) & WORD, 17) + a) & WORD
        b ^= a
        a, b = rotate(a, 49) ^ b ^ (b << 21 & WORD), rotate(b, 28)


def leading(x, bit):
    return len(list(itertools.takewhile(lambda b: b == bit, x)))


def jump(p, x):
    return 0 if p.n - p.gap < sum(x) < p.n else sum(x)


def four_peaks(p, x):
    head, tail = leading(x, 1), leading(x[::-1], 0)
    return max(head, tail) + (p.n if head > p.threshold and tail > p.threshold else 0)


def trap(p, x):
    ones = [sum(x[i : i + p.k]) for i in range(0, p.n, p.k)]
    return sum(p.k if u == p.k else p.k - 1 - u for u in ones)


def hiff(p, x):
    if len(x) == 1:
        return 1
    half = len(x) // 2
    return len(x) * (len(set(x)) == 1) + hiff(p, x[:half]) + hiff(p, x[half:])


def bqp(p, x):
    b, s = p.coefficients(), [2 * bit - 1 for bit in x]
    pairs = itertools.combinations(range(p.n), 2)
    return sum(b[i, i] * s[i] for i in range(p.n)) + sum(b[i, j] * s[i] * s[j] for i, j in pairs)


def maxsat(p, x):
    formula = p.formula()
    clauses = np.split(formula.literals, formula.starts[1:-1])
    return sum(any(x[abs(k) - 1] == (k > 0) for k in clause) for clause in clauses)


def nk(p, x):
    sites, tables, _ = p.landscape()
    indices = [int("".join(str(x[site]) for site in row), 2) for row in sites]
    return math.fsum(table[index] for table, index in zip(tables, indices, strict=True))


def labs(p, x):
    s = [2 * bit - 1 for bit in x]
    energy = sum(sum(s[i] * s[i + k] for i in range(p.n - k)) ** 2 for k in range(1, p.n))
    return p.n**2 / (2 * energy)


def cancellation(p, x, link=lambda y: y):
    y = total = 0
    for start in range(0, p.n, 9):
        bits = "".join(map(str, x[start : start + 9]))
        number = int(bits, 2) - 256
        if p.coding == "twos_complement":
            number = int(bits[:0:-1], 2) - 256 * int(bits[0])
        y = Fraction(number, 100) + link(y)
        total += abs(y)
    return math.inf if p.bar_optimum and not total else float(total)


def equal_products(p, x):
    numbers = list(zip(map(Fraction, p.numbers()), x, strict=True))
    inside, outside = (math.prod(v for v, bit in numbers if bit == side) for side in (1, 0))
    return float(abs(inside - outside))


ON_BITS = {
    "onemax": lambda p, x: sum(x),
    "leading_ones": lambda p, x: leading(x, 1),
    "sine_cancellation": lambda p, x: cancellation(p, x, math.sin),
} | {
    twin.__name__: twin
    for twin in (jump, four_peaks, trap, hiff, bqp, maxsat, nk, labs, cancellation, equal_products)
}


def value(name, parameters, x):
    return ON_BITS[name](catalog.define_problem(name, **parameters), [int(bit) for bit in x])


class Spy:
    """A function that remembers its arguments and results."""

    def __init__(self, function):
        self.function, self.points, self.values = function, [], []

    def __call__(self, x):
        self.points.append(x.copy())
        self.values.append(self.function(x))
        return self.values[-1]
