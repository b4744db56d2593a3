"""Feature spaces for herding. A feature is the product of the variables of an index set."""

import math
from collections.abc import Callable, Iterable
from itertools import combinations
from operator import index
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from herdlab.core.limits import check_size
from herdlab.core.parameters import ParameterError, Parameters
from herdlab.core.random import Random

HIGHEST_ORDER = 16
FEATURE_BYTES = 250  # the most that one feature takes, in Python's list of sets or in the herd

Sets = tuple[tuple[int, ...], ...]
Interactions = Callable[[], Iterable[Iterable[int]]]


class Features(Parameters):
    """A named choice of features. The variables themselves are always included."""

    name: Literal["auto", "all", "none", "random", "band", "declared", "learned"]
    degree: int = Field(
        4, ge=1, le=1000, description="The number of sets for each variable, or the band's width."
    )
    order: int = Field(2, ge=2, le=HIGHEST_ORDER, description="The most variables in a set.")

    @model_validator(mode="after")
    def _keys_apply(self) -> Self:
        takes = {"degree": ("random", "band", "learned"), "order": ("random", "band", "declared")}
        for key, names in takes.items():
            if self.name not in names and getattr(self, key) != Features.model_fields[key].default:
                raise ValueError(f"{key} is for {', '.join(names[:2])} and {names[2]} features")
        return self

    def count(self, n: int) -> int:
        """About how many sets there are."""
        if self.name == "band":
            return n * _count_subsets(min(self.degree, n), self.order - 1, smallest=1)
        return 0 if self.name == "none" else n * min(self.degree, n)

    def sets(self, n: int, random: Random, interactions: Interactions | None) -> Sets:
        """The index sets, each once. The herds for `all` and `learned` need no such list."""
        found: Iterable[Iterable[int]] = ()
        _check_count(self.count(n))
        if self.name == "band":
            found = (
                (i, *later)
                for i in range(n)
                for size in range(1, self.order)
                for later in combinations(range(i + 1, min(i + 1 + self.degree, n)), size)
            )
        elif self.name == "random" and n > 1:
            own = np.repeat(np.arange(n), min(self.degree, n))[:, None]
            others = random.distinct(len(own), min(self.order, n) - 1, n - 1)
            found = np.hstack([own, others + (others >= own)]).tolist()
        elif self.name == "declared":
            found = self._declared(interactions)
        return tuple(dict.fromkeys(tuple(sorted(members)) for members in found))

    def _declared(self, interactions: Interactions | None) -> Iterable[tuple[int, ...]]:
        """Every set of 2 to `order` variables that share a term of the function."""
        if interactions is None:
            raise ParameterError(
                "features: this problem declares no interactions; give a list of index sets",
                "features",
            )
        groups = [sorted(set(map(int, group))) for group in interactions()]
        _check_count(sum(_count_subsets(len(group), self.order) for group in groups))
        sizes = range(2, self.order + 1)
        return (part for group in groups for size in sizes for part in combinations(group, size))


def _count_subsets(size: int, largest: int, smallest: int = 2) -> int:
    return sum(math.comb(size, k) for k in range(smallest, largest + 1))


def _check_count(count: int) -> None:
    check_size(f"{count:,} features", FEATURE_BYTES * count)


def index_sets(given: Any) -> Sets:
    """A user's list of sets, checked and made into tuples."""
    try:
        sets = tuple(tuple(map(index, members)) for members in given)
    except TypeError:
        raise ValueError("should be a name, or index sets such as [[0, 1], [2, 3, 4]]") from None
    seen = set()
    for members in sets:
        if not 2 <= len(set(members)) == len(members) <= HIGHEST_ORDER or min(members) < 0:
            raise ValueError(
                f"{list(members)} should be 2 to {HIGHEST_ORDER} different indices from 0; "
                "the variables themselves are always features"
            )
        if frozenset(members) in seen:
            raise ValueError(f"{list(members)} is given twice")
        seen.add(frozenset(members))
    return sets


def _parse_choice(value: Any) -> str | Features | Sets:
    if isinstance(value, str):
        return Features.parse(name=value).name
    if isinstance(value, dict):
        return Features.parse(**value)
    return value if isinstance(value, Features) else index_sets(value)


FeatureChoice = Annotated[Any, BeforeValidator(_parse_choice)]
"""A name, a `Features`, or index sets."""


def resolved(choice: FeatureChoice, auto: str = "all") -> Features | Sets:
    """The choice as `Features` or sets, with the algorithm's own default in place of "auto"."""
    space = Features(name=choice) if isinstance(choice, str) else choice  # type: ignore[arg-type]
    return resolved(auto) if getattr(space, "name", "") == "auto" else space


def index_table(sets: Sets, n: int) -> np.ndarray:
    """The sets as the rows of an array. Short rows are padded with n."""
    if (highest := max(map(max, sets), default=0)) >= n:
        raise ParameterError(f"features: index {highest} is not below n={n}", "features")
    sizes = np.array(list(map(len, sets)), int)
    rows = np.full((len(sets), sizes.max(initial=2)), n, np.uint32)
    rows[np.arange(rows.shape[1]) < sizes[:, None]] = [i for members in sets for i in members]
    return rows
