from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.core.component import InstanceSeed, Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.limits import check_size
from herdlab.core.objective import Objective
from herdlab.core.random import Random
from herdlab.core.simd import element
from herdlab.core.struct import Constant, Struct
from herdlab.formats.pelikan import Landscape, read_landscape
from herdlab.problems.parts.exact import rounded, summable
from herdlab.problems.parts.sparse import grouped


class Nk(Problem):
    """Maximise a sum of n tables, each indexed by one bit and k others: random, or from a file."""

    n: Size = 100
    k: int = Field(3, ge=0, le=24, description="Other bits that each table depends on.")
    seed: InstanceSeed = 0
    path: Path | None = Field(None, description="A file in Pelikan's format, instead of the above.")

    generator_parameters = ("n", "k", "seed")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.k >= self.n:
            raise ValueError(f"k={self.k} should be below n={self.n}")
        check_size("generating the tables", 32 * self.n * 2 ** (self.k + 1))
        return self

    def landscape(self) -> Landscape:
        if self.path:
            return read_landscape(self.path)
        random, own = Random(self.seed, "instance"), np.arange(self.n)[:, None]
        others = random.distinct(self.n, self.k, self.n - 1)
        tables = random.normals(self.n * 2 ** (self.k + 1)).reshape(self.n, -1)
        return Landscape(np.hstack([own, others + (others >= own)]), tables, None)

    def estimated_cost(self) -> FunctionCost:
        entries = self.file_bytes() // 8 if self.path else self.n * 2 ** (self.k + 1)
        n = max(entries // 32, 100) if self.path else self.n
        return FunctionCost(n, 4e-10 * n * (self.k + 1), 4e-9 * (self.k + 1), 64 * entries)

    def build(self) -> Objective:
        sites, tables, optimum = self.landscape()
        n, arity = sites.shape
        order, starts = grouped(sites.ravel(), n)
        instance = {
            "arity": arity,
            "sites": sites.astype(np.uint32),
            "entries": summable(tables.ravel()),
            "starts": starts,
            "tables": (order // arity).astype(np.uint32),
            "bits": (1 << (arity - 1 - order % arity)).astype(np.uint32),
        }
        dtype = instance["entries"].dtype

        def new_state() -> Tables:
            return Tables(**instance, at=np.zeros(n, np.uint32), value=np.zeros(2, dtype))

        return Objective(
            n, True, new_state, optimum=optimum, cheap_flips=n // 32, interactions=lambda: sites
        )


class Tables(Struct):
    """The state of an NK landscape."""

    arity: Constant  # k + 1
    sites: np.ndarray  # the variables that index each table
    entries: np.ndarray  # of all tables, end to end
    starts: np.ndarray  # where each variable's part of the next two arrays starts
    tables: np.ndarray  # the tables that depend on the variable
    bits: np.ndarray  # and its bit in their indices
    at: np.ndarray  # the current point's entry in each table
    value: np.ndarray  # of the current point, and of the flip just tried

    @kernel(allocates=False)
    def index(self, x: np.ndarray, table: int) -> int:
        """The place in `entries` that x chooses in this table."""
        index = 0
        for k in range(self.arity):
            index = 2 * index + element(x, element(self.sites, table * self.arity + k))
        return (table << self.arity) + (index & (1 << self.arity) - 1)

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        value = self.entries.dtype.type(0)
        for table in range(len(x)):
            value += element(self.entries, self.index(x, table))
        return rounded(value)

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        value = self.entries.dtype.type(0)
        for table in range(len(x)):
            self.at[table] = self.index(x, table)
            value += self.entries[self.at[table]]
        self.value[0] = value
        return rounded(value)

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        value = self.value[0]
        for k in range(self.starts[i], self.starts[i + 1]):
            at = self.at[self.tables[k]]
            value += self.entries[at ^ self.bits[k]] - self.entries[at]
        self.value[1] = value
        return rounded(value)

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.value[0] = self.value[1]
        for k in range(self.starts[i], self.starts[i + 1]):
            self.at[self.tables[k]] ^= self.bits[k]
