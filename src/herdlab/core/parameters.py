"""Typed, documented parameters, and one-line errors for bad ones."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

POWER_OF_TEN = re.compile(r"[\d.]+[eE]\+?\d+")  # as in a budget of 2e5


class ParameterError(ValueError):
    """A bad parameter. `key` names it, so that a reader of files can find its line."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: the nearest choice, or else all of them."""
    names = {name.lower(): name for name in choices}
    if nearest := get_close_matches(str(word).lower(), names, n=1):
        return f" (did you mean {names[nearest[0]]!r}?)"
    return f" (choose from: {', '.join(names.values())})" if names else " (there is none)"


def refuse_unknown(keys: Iterable[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            raise ParameterError(f"unknown parameter {key!r}{suggestion(key, known)}", key)


class Parameters(BaseModel):
    """A frozen pydantic model that refuses unknown keys."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,  # a process pays only for the models that it uses
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Accept what people type: a choice in any letter case, or 2e5 for a whole number."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, str) and get_origin(kind) is Literal:
            return {str(name).lower(): name for name in get_args(kind)}.get(value.lower(), value)
        if isinstance(value, str) and kind in (int, int | None) and POWER_OF_TEN.fullmatch(value):
            return float(value)
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)) and kind is not Any:
            raise ValueError("should not be true or false")  # pydantic would read it as 1 or 0
        return value

    @classmethod
    def parse(cls, /, **values: Any) -> Self:
        """Validate `values`, or raise a ParameterError about the first bad one."""
        refuse_unknown(values, cls.model_fields)
        try:
            return cls(**values)
        except ValidationError as error:
            raise _first_complaint(error) from None


def _names_a_key(part: str) -> bool:
    """Whether a part of an error's location is a key, and not an index or a union's member."""
    return part.isidentifier() and part not in ("float", "int", "str", "bool")


def _first_complaint(error: ValidationError) -> ParameterError:
    first = error.errors()[0]
    cause = first["msg"].removeprefix("Value error, ")
    if not first["loc"]:
        return ParameterError(cause, getattr(first.get("ctx", {}).get("error"), "key", None))
    key = str(first["loc"][0])
    place = ".".join(part for part in map(str, first["loc"]) if _names_a_key(part))
    if first["type"] == "missing":
        return ParameterError(f"{place} is required", key)
    if isinstance(first.get("ctx", {}).get("error"), ParameterError):  # from a nested model
        return ParameterError(f"{key}: {cause}", key)
    given = " ".join(repr(first["input"]).split())[:60]
    return ParameterError(f"{place}={given}: {cause[0].lower()}{cause[1:]}", key)
