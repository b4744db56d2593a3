"""What a problem's file and an algorithm's file define."""

import math
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, model_validator

from herdlab.core.cost import FunctionCost, SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.limits import MAX_VARIABLES
from herdlab.core.objective import Kind, Objective
from herdlab.core.parameters import ParameterError, Parameters

PACKED = (".gz", ".xz")
# Keys that stand beside a component's parameters: in `optimize`, or in an experiment's entry.
SETTINGS = ("budget", "generations", "seconds", "target", "start", "on_failure", "mask", "noise")
ENTRY_KEYS = ("name", "sweep", "workers")
RUN_KEYS = ("problem", "algorithm", "seed", "progress", "journal")

Size = Annotated[int, Field(ge=1, le=MAX_VARIABLES, description="Number of variables.")]
InstanceSeed = Annotated[int, Field(ge=0, description="Seed of the generated instance.")]
Count = Annotated[int, Field(ge=1, le=1_000_000_000)]
Probability = Annotated[float, Field(ge=0, le=1)]


class Component(Parameters):
    reserved_names: ClassVar[tuple[str, ...]] = ()  # names that no parameter may have

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        cls._refuse_reserved_names()

    @classmethod
    def _refuse_reserved_names(cls) -> None:
        for name in cls.reserved_names:
            if name in cls.model_fields:
                raise ParameterError(
                    f"{cls.__name__} cannot have a parameter named {name!r}: herdlab reads that "
                    "key itself, so it would never arrive. Give the parameter another name",
                    "name",
                )

    @property
    def built_in(self) -> bool:
        return type(self).__module__.startswith("herdlab.")

    def files(self) -> list[Path]:
        """The data files that it reads: its parameters that are paths."""
        values = [value if isinstance(value, tuple | list) else [value] for _, value in self]
        return [item for items in values for item in items if isinstance(item, Path)]

    def file_bytes(self) -> int:
        """Their size, as far as they are there yet. Compressed ones count as if unpacked."""
        files = filter(Path.is_file, self.files())
        return sum(f.stat().st_size * (5 if f.suffix in PACKED else 1) for f in files)


class Problem(Component):
    """The parameters of a problem. They are cheap; `build` makes the instance."""

    generator_parameters: ClassVar[tuple[str, ...]] = ()  # those that a file takes the place of
    reserved_names = (*SETTINGS, *ENTRY_KEYS, "targets", "url", "sha256", "instances", "workers")

    @property
    def kind(self) -> Kind:
        return "bits"

    @abstractmethod
    def build(self) -> Objective: ...

    def estimated_cost(self) -> FunctionCost:
        """For planning, so without building the instance. The default allows for Python code."""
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
    kinds: ClassVar[tuple[Kind, ...]] = ("bits",)
    small_steps: ClassVar[bool] = False  # successive points often differ in a few bits only
    probes: ClassVar[dict[str, str]] = {}  # name and meaning
    leaves_box: ClassVar[bool] = False  # it may score reals outside the bounds
    scores_start: ClassVar[bool] = False  # its first point is `evaluator.start`, if there is one
    reserved_names = (*SETTINGS, *ENTRY_KEYS, *RUN_KEYS, "encoding", "record")

    @abstractmethod
    def search(self, evaluator: Evaluator) -> None:
        """Evaluate points for as long as the evaluator is running."""

    def estimated_cost(self, n: int) -> SearchCost:
        """For planning a run on n variables. The default allows for a population in Python."""
        size = getattr(self, "population", None) or 100
        return SearchCost(3e-5 + 1e-8 * n, bytes=32 * size * n, generation=size)
