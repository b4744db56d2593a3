"""A problem whose instance is given either as a file or as a matrix."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from herdlab.core.component import Problem


class FileOrMatrix(Problem):
    """Subclasses have the field `matrix`, and `format` for the file."""

    path: Path | None = Field(None, description="The instance file.")

    @model_validator(mode="after")
    def _file_or_matrix(self) -> Self:
        values = dict(self)
        if (self.path is None) == (values["matrix"] is None):
            raise ValueError("give either path or matrix")
        if self.path is None and (values["format"] != "auto" or values.get("instance")):
            raise ValueError("format and instance are for a file; leave them out with a matrix")
        return self
