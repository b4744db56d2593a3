"""Runs in the IOHprofiler format, which IOHanalyzer and iohinspector read."""

import json
from pathlib import Path
from typing import Any

from herdlab.analysis.anytime import Trace, traces
from herdlab.experiments.storage.output import write_text
from herdlab.experiments.storage.results import Results

FORMAT_VERSION = "0.3.3"  # readers choose their parser by it
COLUMNS = ["evaluations", "raw_y"]


def write(results: Results, folder: Path) -> None:
    """A folder for each algorithm, a pair of files for each problem; both go by number."""
    algorithms = {label: i for i, label in enumerate(results.algorithms, 1)}
    problems = {label: i for i, label in enumerate(results.problems, 1)}
    for (algorithm, label), runs in traces(results):
        problem, number = results.problems[label], problems[label]
        home = folder / f"algorithm_{algorithms[algorithm]}"
        data = f"data_f{number}/IOHprofiler_f{number}_DIM{problem['n']}.dat"
        scenario = {
            "dimension": problem["n"],
            "path": data,
            "runs": [_run(trace, problem["kind"]) for trace in runs],
        }
        index = {
            "version": FORMAT_VERSION,
            "suite": results.name,
            "function_id": number,
            "function_name": label,
            "maximization": problem["maximize"],
            "algorithm": {"name": algorithm, "info": results.algorithms[algorithm]["name"]},
            "attributes": COLUMNS,
            "scenarios": [scenario],
        }
        write_text("".join(map(_log, runs)), home / data)
        write_text(json.dumps(index), home / f"IOHprofiler_f{number}.json")


def _run(trace: Trace, kind: str) -> dict[str, Any]:
    solution = trace.run.solution
    x = list(map(int, solution)) if kind == "bits" else json.loads(solution)
    best = {"evals": int(trace.evaluations[-1]), "y": trace.run.value, "x": x}
    return {"instance": 1, "evals": trace.run.evaluations, "best": best}


def _log(trace: Trace) -> str:
    rows = map("{} {!r}\n".format, trace.evaluations.tolist(), trace.values.tolist())
    return " ".join(COLUMNS) + "\n" + "".join(rows)
