"""Runs in the IOHprofiler format, which IOHanalyzer and iohinspector read."""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from herdlab.analysis.performance import suites, summary, sweeps
from herdlab.analysis.performance.anytime import Trace, traces
from herdlab.experiments.storage.output import write_text
from herdlab.experiments.storage.results import Results

FORMAT_VERSION = "0.3.3"  # readers choose their parser by it
COLUMNS = ["evaluations", "raw_y"]
SUITES = ("pbo", "bbob")

Slots = dict[tuple[int, int], tuple[str, str]]  # (dimension, instance number) -> (label, instance)


@dataclass
class ExportedFunction:
    """What the format calls a function: one problem at all of its sizes and instances."""

    suite: str
    folder: str
    number: int
    name: str
    maximize: bool
    slots: Slots = field(default_factory=dict)

    @property
    def stem(self) -> str:
        """The function in file names. A user's label may not suit a path, so it is left out."""
        return f"f{self.number}" + (f"_{self.name}" if self.folder.startswith(SUITES) else "")


def write(results: Results, folder: Path) -> None:
    """Write what ioh's logger would, with a folder for each algorithm.

    The readers take one suite or one direction of optimisation at a time, so each gets a folder.
    """
    runs = defaultdict(list)
    for cell, own in traces(results):
        for trace in own:
            runs[*cell, trace.run.instance].append(trace)
    for function in functions(results):
        for position, (algorithm, entry) in enumerate(results.algorithms.items(), 1):
            home = folder / function.folder / f"algorithm_{position}"
            by_dimension: dict[int, list[tuple[int, Trace]]] = defaultdict(list)
            for (n, number), slot in function.slots.items():
                by_dimension[n] += [(number, _raw(results, t)) for t in runs[algorithm, *slot]]
            index = {
                "version": FORMAT_VERSION,
                "suite": function.suite,
                "function_id": function.number,
                "function_name": function.name,
                "maximization": function.maximize,
                "algorithm": {"name": algorithm, "info": entry["name"]},
                "attributes": COLUMNS,
                "scenarios": [
                    _scenario(results, function, n, own, home) for n, own in by_dimension.items()
                ],
            }
            text = json.dumps(index, allow_nan=False)
            write_text(text, home / f"IOHprofiler_{function.stem}.json")


def functions(results: Results) -> list[ExportedFunction]:
    """Group the problems into functions: those that differ only in size, limits or instance."""
    alike: dict[str, list[ExportedFunction]] = defaultdict(list)
    variants: dict[tuple[str, int], int] = defaultdict(int)  # entries of one ioh function so far
    found: list[ExportedFunction] = []
    for label, entry in results.problems.items():
        slots, candidates = _slots(results, label), alike[_identity(entry)]
        function = next((f for f in candidates if not f.slots.keys() & slots.keys()), None)
        if function is None:
            if entry["name"] == "ioh":
                facts = next(iter(summary.instances(results, label).values()))
                suite, number = facts["parameters"]["suite"], facts["parameters"]["function"]
                variants[suite, number] += 1
                home = suite + f"_{variants[suite, number]}" * (variants[suite, number] > 1)
                naming = suite.upper(), home, number, suites.instance(facts).function_name
            else:
                home = "maximized" if entry["maximize"] else "minimized"
                name = next(iter(sweeps.series({label: entry}, sweeps.SIZE)), label)
                naming = results.name, home, len(found) + 1, name
            function = ExportedFunction(*naming, entry["maximize"])
            candidates.append(function)
            found.append(function)
        function.slots |= slots
    return found


def _identity(entry: dict[str, Any]) -> str:
    """Text that is equal for the problems that may be one function."""
    free = ("n", "instance") if entry["name"] == "ioh" else ("n",)
    parameters = {key: value for key, value in entry["parameters"].items() if key not in free}
    names = None if entry["name"] == "ioh" else list(entry["instances"] or ())
    return repr([parameters, names, *map(entry.get, ("name", "mask", "noise", "instance_sha256"))])


def _slots(results: Results, label: str) -> Slots:
    slots, from_ioh = {}, results.problems[label]["name"] == "ioh"
    for position, (instance, facts) in enumerate(summary.instances(results, label).items(), 1):
        number = suites.instance(facts).number if from_ioh else position
        slots[facts["n"], number] = label, instance
    return slots


def _raw(results: Results, trace: Trace) -> Trace:
    """The values as ioh logs them: finite, and before an instance scales and shifts them."""
    values, run = trace.values, trace.run
    if results.problems[run.problem]["name"] == "ioh":
        facts = summary.instances(results, run.problem)[run.instance]
        instance = suites.instance(facts)
        values = (values - instance.offset) / instance.factor
        if facts["parameters"]["suite"] == "pbo":
            values = values.round(suites.PBO_DECIMALS) + 0.0
    return trace._replace(values=values.clip(-sys.float_info.max, sys.float_info.max))


def _scenario(
    results: Results, function: ExportedFunction, n: int, runs: list[tuple[int, Trace]], home: Path
) -> dict[str, Any]:
    path = f"data_{function.stem}/IOHprofiler_f{function.number}_DIM{n}.dat"
    best = (max if function.maximize else min)(trace.values[-1] for _, trace in runs)
    write_text("".join(_log(trace, best) for _, trace in runs), home / path)
    return {"dimension": n, "path": path, "runs": [_run(results, *run) for run in runs]}


def _run(results: Results, instance: int, trace: Trace) -> dict[str, Any]:
    solution, bits = trace.run.solution, results.problems[trace.run.problem]["kind"] == "bits"
    x = list(map(int, solution)) if bits else json.loads(solution)
    best = {"evals": int(trace.evaluations[-1]), "y": float(trace.values[-1]), "x": x}
    return {"instance": instance, "evals": trace.run.evaluations, "best": best}


def _log(trace: Trace, best: float) -> str:
    """A row for each change of the value, and a closing row at the run's last evaluation."""
    evaluations, values = trace.evaluations.tolist(), trace.values.tolist()
    if trace.run.evaluations > evaluations[-1]:
        # iohinspector drops a row that improves nothing, and would then charge a failed run too
        # little. So the closing value is the next better float, unless that would tie with the
        # best value in the file.
        closing = float(np.nextafter(values[-1], best))
        evaluations.append(trace.run.evaluations)
        values.append(values[-1] if closing == best else closing)
    rows = [f"{at} {value!r}\n" for at, value in zip(evaluations, values, strict=True)]
    return " ".join(COLUMNS) + "\n" + "".join(rows)
