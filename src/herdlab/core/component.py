"""The base classes of problems and algorithms."""

import math
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, model_validator

from herdlab.core.cost import FunctionCost, SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.limits import MAX_COUNT, MAX_VARIABLES
from herdlab.core.objective import Kind, Objective
from herdlab.core.parameters import Parameters
from herdlab.core.sources import is_built_in

COMPRESSED = (".gz", ".xz")

Size = Annotated[int, Field(ge=1, le=MAX_VARIABLES, description="Number of variables.")]
InstanceSeed = Annotated[int, Field(ge=0, description="Seed of the generated instance.")]
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]
Probability = Annotated[float, Field(ge=0, le=1)]


class Component(Parameters):
    """A problem or an algorithm. Its fields are its parameters."""

    @property
    def built_in(self) -> bool:
        return is_built_in(type(self))

    def files(self) -> list[Path]:
        """The data files that it reads: its parameters that are paths."""
        values = [value if isinstance(value, tuple | list) else [value] for _, value in self]
        return [item for items in values for item in items if isinstance(item, Path)]

    def file_bytes(self) -> int:
        """The size of those files that exist, with a guess at the unpacked size of archives."""
        files = filter(Path.is_file, self.files())
        return sum(f.stat().st_size * (5 if f.suffix in COMPRESSED else 1) for f in files)


class Problem(Component):
    """The parameters of a problem. Only `build` reads or generates the instance."""

    generator_parameters: ClassVar[tuple[str, ...]] = ()  # those that an instance file replaces

    @property
    def kind(self) -> Kind:
        return "bits"

    @abstractmethod
    def build(self) -> Objective: ...

    def estimated_cost(self) -> FunctionCost:
        """A guess for planning, made without building the instance. The default suits Python."""
        size = self.file_bytes()
        n = getattr(self, "n", None) or max(100, 2 * math.isqrt(size))
        return FunctionCost(n, 2e-5 + 1e-8 * n + 5e-11 * size, bytes=40 * size + 100 * n)

    @model_validator(mode="after")
    def _file_or_generated(self) -> Any:
        generating = self.model_fields_set & set(self.generator_parameters)
        if generating and self.files():
            raise ValueError(f"{min(generating)} is for a generated instance; leave it or path out")
        return self


class Algorithm(Component):
    """The parameters of an algorithm, and its `search`."""

    kinds: ClassVar[tuple[Kind, ...]] = ("bits",)
    small_steps: ClassVar[bool] = False  # successive points often differ in a few bits only
    probes: ClassVar[dict[str, str]] = {}  # what it can record: each probe's name and meaning
    leaves_box: ClassVar[bool] = False  # it may score reals outside the bounds
    scores_start: ClassVar[bool] = False  # its first point is `evaluator.start`, if there is one

    @abstractmethod
    def search(self, evaluator: Evaluator) -> None:
        """Evaluate points for as long as the evaluator is running."""

    def estimated_cost(self, n: int) -> SearchCost:
        """A guess for planning a run on n variables. The default suits a population in Python."""
        size = getattr(self, "population", None) or 100
        return SearchCost(3e-5 + 1e-8 * n, bytes=32 * size * n, generation=size)
