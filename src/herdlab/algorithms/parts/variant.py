"""The parameters that say how a herd decides its samples, whatever its features."""

from typing import Literal

from pydantic import Field

from herdlab.core.parameters import Parameters


class Variant(Parameters):
    herding: Literal["max", "min", "spin"] = Field(
        "spin",
        description="Herd on bits, maximising an inner product (max) or minimising a norm (min), "
        "or on spins of ±1.",
    )
    permute: bool = Field(True, description="Decide each sample's bits in a fresh random order.")
    pair_weight: float = Field(
        1, ge=1e-3, le=1e3, description="The weight of a pair i < j, relative to a single variable."
    )

    @property
    def unset(self) -> int:
        """The value of a variable whose bit is 0."""
        return -1 if self.herding == "spin" else 0

    @property
    def offset(self) -> float:
        """What is subtracted from Δ. With ½, the greedy step minimises ‖Δ − Φ(x)‖."""
        return 0.5 if self.herding == "min" else 0.0
