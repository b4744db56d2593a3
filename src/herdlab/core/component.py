"""What a problem's file and an algorithm's file define."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, model_validator

from herdlab.core.evaluator import Evaluator
from herdlab.core.limits import MAX_VARIABLES
from herdlab.core.objective import Kind, Objective
from herdlab.core.parameters import Parameters

Size = Annotated[int, Field(ge=1, le=MAX_VARIABLES, description="Number of variables.")]
InstanceSeed = Annotated[int, Field(ge=0, description="Seed of the generated instance.")]
Count = Annotated[int, Field(ge=1, le=1_000_000_000)]
Probability = Annotated[float, Field(ge=0, le=1)]


class Component(Parameters):
    def files(self) -> list[Path]:
        """The data files that it reads: its parameters that are paths."""
        values = [value if isinstance(value, tuple | list) else [value] for _, value in self]
        return [item for items in values for item in items if isinstance(item, Path)]


class Problem(Component):
    """The parameters of a problem. They are cheap; `build` makes the instance."""

    generator_parameters: ClassVar[tuple[str, ...]] = ()  # those that a file takes the place of

    @property
    def kind(self) -> Kind:
        return "bits"

    @abstractmethod
    def build(self) -> Objective: ...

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

    @abstractmethod
    def search(self, evaluator: Evaluator) -> None:
        """Evaluate points for as long as the evaluator is running."""
