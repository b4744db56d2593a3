"""The published tables in config/published/, and which of our cells may be compared with them."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from ruamel.yaml import YAML

from herdlab.experiments.storage.results import Results

OTHER_INSTANCE, OTHER_SETTINGS = "other instance", "other settings"
# Results that were stored before these parameters existed ran with these values.
LATER_PARAMETERS: dict[str, Any] = {
    "features": "all",
    "weights": "closed_form",
    "neighbourhood_best": "fresh",
    "coding": "offset",
    "bar_optimum": False,
}


@dataclass(frozen=True)
class Publication:
    """A published table, with the settings under which it was measured.

    For an experiment that reproduces nothing, it is empty.
    """

    statistic: Literal["median", "mean"] = "median"
    algorithms: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By our label: `settings`, `about`, the `runs` behind a value, and any other `row` name."""
    problems: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By label: `settings`, `title`, `about`, and the checksum of the `instance` if any."""
    scores: dict[str, list[str]] = field(default_factory=dict)
    """The opponents against which the publication gives an algorithm's win-draw-lose score."""
    printed: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict)
    """By (row, problem): `value` and, for means, `sd`. As text, they keep their rounding."""

    def with_settings(self, changes: dict[str, Any]) -> "Publication":
        """The same table, supposed to have been measured with some settings changed."""

        def changed(entries: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
            return {
                label: entry | {"settings": {k: changes.get(k, v) for k, v in own.items()}}
                for label, entry in entries.items()
                for own in [entry["settings"]]
            }

        return replace(self, algorithms=changed(self.algorithms), problems=changed(self.problems))

    def row(self, algorithm: str) -> str:
        """The published row that one of our algorithms is a reading of."""
        return self.algorithms[algorithm].get("row", algorithm)

    def cell(self, algorithm: str, problem: str) -> dict[str, str]:
        return self.printed[self.row(algorithm), problem]

    def column(self, problem: str) -> list[str]:
        return [cell["value"] for (_, own), cell in self.printed.items() if own == problem]

    def title(self, problem: str) -> str:
        return self.problems[problem].get("title", problem)

    def text(self, algorithm: str, problem: str) -> str:
        """A cell as the publication prints it."""
        cell = self.cell(algorithm, problem)
        return " ± ".join(cell[key] for key in ("value", "sd") if key in cell)

    def scored_pairs(self, results: Results) -> list[tuple[str, str]]:
        """The (algorithm, opponent) pairs of the publication's scores that we have run."""
        pairs = [(label, opponent) for label in self.scores for opponent in self.scores[label]]
        return [pair for pair in pairs if set(pair) <= set(results.algorithms)]

    def signed_values(self) -> pd.DataFrame:
        """The published values, signed so that higher is better."""
        cells = pd.Series({key: float(cell["value"]) for key, cell in self.printed.items()})
        values = cells.unstack()[list(self.problems)]
        return values * [1 if p["settings"]["maximize"] else -1 for p in self.problems.values()]

    def own_instance(self, results: Results, problem: str) -> bool:
        """Whether the publication used an instance of this problem, and we another."""
        instance = self.problems.get(problem, {}).get("instance")
        return instance is not None and results.problems[problem]["instance_sha256"] != [instance]

    def obstacles(self, results: Results) -> dict[tuple[str, str], tuple[str, str]]:
        """For each cell that both tables have, what stands in the way of comparing its values.

        That is OTHER_SETTINGS with their names, or OTHER_INSTANCE and "", or else ("", "").
        """
        found = {}
        for algorithm in (label for label in results.algorithms if label in self.algorithms):
            for problem in (label for label in results.problems if label in self.problems):
                changed = [
                    *differing_settings(
                        self.algorithms[algorithm]["settings"], results.algorithms[algorithm]
                    ),
                    *differing_settings(
                        self.problems[problem]["settings"], results.problems[problem]
                    ),
                ]
                if changed:
                    found[algorithm, problem] = OTHER_SETTINGS, ", ".join(changed)
                else:
                    own = self.own_instance(results, problem)
                    found[algorithm, problem] = OTHER_INSTANCE if own else "", ""
        return found


def settings(entry: dict[str, Any]) -> dict[str, Any]:
    """The settings and parameters that decide the runs of an algorithm or problem of `Results`."""
    ignored = ("parameters", "sweep", "targets", "record", "path")  # a file counts by its checksum
    return {k: v for k, v in (entry["parameters"] | entry).items() if k not in ignored}


def differing_settings(expected: dict[str, Any], entry: dict[str, Any]) -> list[str]:
    """The names of the expected settings that an entry of `Results` does not have."""
    actual = LATER_PARAMETERS | settings(entry)
    if isinstance(actual.get("bounds"), list):  # as results of format 1 have them
        actual["bounds"] = dict(zip(("low", "high"), actual["bounds"], strict=False))
    return [key for key, value in expected.items() if actual.get(key) != value]


def rounding(printed: str) -> float:
    """Half a unit of the last printed digit."""
    return 0.5 * 10.0 ** int(Decimal(printed).as_tuple().exponent)


def publication_of(experiment: str, folder: Path) -> Publication:
    """The published table that an experiment is compared with, or else an empty one."""
    for path in sorted(folder.glob("*.yaml")):
        spec = YAML(typ="safe").load(path)
        if experiment in spec.pop("experiments"):
            return Publication(
                **spec, printed=_printed(path.with_suffix(".csv"), spec["statistic"])
            )
    return Publication()


def _printed(path: Path, statistic: str) -> dict[Any, Any]:
    table = pd.read_csv(path, dtype=str)
    if statistic == "median":
        table = table.melt("algorithm", var_name="problem")
    cells = table.rename(columns={"mean": "value"}).set_index(["algorithm", "problem"])
    return cells.to_dict("index")
