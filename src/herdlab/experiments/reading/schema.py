"""The keys of config.yaml and of an experiment file, beyond components' own parameters."""

import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints

from herdlab.core.parameters import Parameters
from herdlab.settings import PROBLEM_SETTINGS

PUBLISHED_TABLES = ["table1", "ga_pso"]
MAX_BYTES = 2**20  # of an experiment file


class ExperimentError(ValueError):
    """A mistake in the configuration. The message is one line that starts with its place."""


def bytes_of(experiment_file: Path) -> bytes:
    """Reading stops just past the limit, however large the file is."""
    with experiment_file.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _text(value: Any) -> Any:
    if isinstance(value, list | dict):
        return value
    return "" if value is None else unicodedata.normalize("NFC", str(value))


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


Text = Annotated[str, BeforeValidator(_text)]
Sha256 = Annotated[str, StringConstraints(to_lower=True, pattern="^[0-9a-fA-F]{64}$")]


class Config(Parameters):
    experiments: Annotated[list[Text], BeforeValidator(_listed)] = PUBLISHED_TABLES
    block_size: int = Field(50, ge=1)
    instances: Text = "instances"


class ExperimentFile(Parameters):
    title: Text = ""
    description: Text = ""
    runs: int = Field(ge=1)
    first_seed: int = Field(0, ge=0, lt=2**62)
    workers: int = Field(1, ge=1)
    algorithms: dict[str, Any] = Field(min_length=1)
    problems: dict[str, Any] = Field(min_length=1)


# The file's other keys are defaults for every cell, which `Settings` checks.
DEFAULTS = (*PROBLEM_SETTINGS, "record")


class ProblemExtras(Parameters):
    targets: Annotated[list[float], BeforeValidator(_listed)] = Field(default_factory=list)
    workers: int | None = Field(None, ge=1)
    url: str | None = Field(None, pattern="^https?://")
    sha256: Sha256 | None = None
