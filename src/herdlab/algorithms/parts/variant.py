"""The choices that every kind of herd shares."""

from typing import Literal

from pydantic import Field

from herdlab.core.parameters import Parameters


class Variant(Parameters):
    herding: Literal["max", "min", "spin"] = Field(
        "spin", description="On bits by inner product (max) or by norm (min), or on spins."
    )
    permute: bool = Field(True, description="Decide each sample's bits in a fresh random order.")
    pair_weight: float = Field(1, ge=1e-3, le=1e3, description="How often a pair i < j counts.")

    @property
    def unset(self) -> int:
        """The value of a variable whose bit is 0."""
        return -1 if self.herding == "spin" else 0

    @property
    def offset(self) -> float:
        """On Δ: with ½, the greedy step minimises ‖Δ − Φ(x)‖."""
        return 0.5 if self.herding == "min" else 0.0
