"""The entries that the sweeps of an experiment file made, grouped by the swept parameter."""

from collections import defaultdict
from typing import Any

from herdlab.experiments.storage.results import Results

SIZE = "n"
Series = dict[str, list[tuple[Any, str]]]  # by name: each entry's (value of the parameter, label)


def swept(results: Results) -> list[tuple[str, str]]:
    """Each sweep, as ("algorithms" or "problems", parameter)."""
    found = (
        (side, parameter)
        for side in ("algorithms", "problems")
        for entry in getattr(results, side).values()
        for parameter in (entry["sweep"] or {}).get("values", ())
    )
    return list(dict.fromkeys(found))


def series(entries: dict[str, dict[str, Any]], parameter: str) -> Series:
    """Group the entries that differ only in `parameter`."""
    groups = defaultdict(list)
    for label, entry in entries.items():
        values = dict((entry["sweep"] or {}).get("values", {}))
        if parameter in values:
            value = values.pop(parameter)
            others = ", ".join(f"{key}={other}" for key, other in values.items())
            groups[entry["sweep"]["label"] + (f" ({others})" if others else "")].append(
                (value, label)
            )
    return groups
