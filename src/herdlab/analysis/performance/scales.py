"""The common scale on which the values of a class's instances are pooled."""

from dataclasses import dataclass, field

import numpy as np

from herdlab.analysis.performance import suites, summary
from herdlab.experiments.storage.results import Results

VALUE, GAP, RELATIVE_GAP = "value", "gap", "gap %"


@dataclass(frozen=True)
class Scale:
    """A problem's own values or, in a class, their gaps to each instance's best known value."""

    name: str
    maximize: bool  # whether higher is better on this scale
    best: dict[str, float] = field(default_factory=dict)  # by instance, as is `unit`
    unit: dict[str, float] = field(default_factory=dict)  # signed, so that gaps are positive
    decimals: int | None = None

    def __call__(self, instance: str, values: np.ndarray) -> np.ndarray:
        if self.name == VALUE:
            return values
        with np.errstate(over="ignore"):
            gaps = summary.saturated((self.best[instance] - values) / self.unit[instance])
        return (gaps.round(self.decimals) if self.decimals else gaps) + 0.0  # turns -0 into 0


def scales(results: Results) -> dict[str, Scale]:
    """The scale of each problem."""
    runs = summary.finals(results)
    feasible = runs[np.isfinite(runs.value)].groupby(["problem", "instance"]).value
    found = {1: feasible.max().to_dict(), -1: feasible.min().to_dict()}
    return {
        problem: _gaps(results, problem, found[summary.sense(results, problem)])
        if summary.is_class(results, problem)
        else Scale(VALUE, entry["maximize"])
        for problem, entry in results.problems.items()
    }


def _gaps(results: Results, problem: str, found: dict[tuple[str, str], float]) -> Scale:
    """The scale of a class. `found` has the best value of any run, by (problem, instance)."""
    sign, instances = summary.sense(results, problem), summary.instances(results, problem)
    known = {}
    for instance, facts in instances.items():
        values = facts["optimum"], found.get((problem, instance))
        if merits := [sign * value for value in values if value is not None and np.isfinite(value)]:
            known[instance] = sign * max(merits)
    best = dict.fromkeys(instances, 1.0) | known  # with no feasible run, every gap is infinite
    # A percentage means nothing where the values have an arbitrary offset, or come down to 0.
    if results.problems[problem]["name"] == "ioh":
        name, units = GAP, [suites.instance(facts).factor for facts in instances.values()]
    elif set(np.sign(list(known.values()))) in ({1}, {-1}):
        name, units = RELATIVE_GAP, [max(abs(value), 1e-300) / 100 for value in best.values()]
    else:
        name, units = GAP, [1.0] * len(best)
    signed = {instance: sign * unit for instance, unit in zip(best, units, strict=True)}
    on_pbo = name == GAP and results.problems[problem]["parameters"].get("suite") == "pbo"
    return Scale(name, False, best, signed, suites.PBO_DECIMALS if on_pbo else None)
