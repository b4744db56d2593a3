"""One run: an algorithm on a problem, under settings, from a seed."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from numbers import Integral
from pathlib import Path
from typing import Any

from herdlab.catalog import algorithm_class
from herdlab.core.component import Algorithm
from herdlab.core.objective import Objective
from herdlab.core.parameters import ParameterError, refuse_unknown
from herdlab.result import Result
from herdlab.running import Run
from herdlab.settings import RUN_OPTIONS, Settings

MOST_WORKERS = 1024


def run(
    objective: Objective,
    algorithm: Algorithm,
    settings: Settings,
    seed: int,
    progress: Callable[[int, float], None] | None = None,
    *,
    workers: int | Executor | None = None,
    journal: Path | None = None,
    only_if_slow: bool = False,
) -> Result:
    """Like `optimize`, for arguments that are validated already.

    With `only_if_slow`, the journal is kept only if the function is slow enough to be worth it.
    """
    options = progress, workers, journal, only_if_slow
    return Run(objective, algorithm, settings, seed, *options).complete()


def optimize(
    problem: Objective,
    algorithm: str | type[Algorithm] | Algorithm,
    *,
    seed: int = 0,
    progress: Callable[[int, float], None] | None = None,
    workers: int | Executor | None = None,
    journal: str | os.PathLike[str] | None = None,
    **parameters: Any,
) -> Result:
    """Run `algorithm` on `problem`.

    `parameters` are the algorithm's own and the run's settings, such as budget, seconds or target;
    `herdlab list` shows them all. `progress(evaluations, value)` is called about fifty times a
    second. `workers` is a number of processes, or an executor. With `journal`, a file, the same
    call continues a run that was cut short. An exception that ends the run has the best so far as
    its `result`.
    """
    counted = isinstance(workers, Integral) and not isinstance(workers, bool)
    if not (1 <= workers <= MOST_WORKERS if counted else isinstance(workers, Executor | None)):  # type: ignore[operator]
        raise ParameterError(
            f"workers={workers!r}: should be a number from 1 to {MOST_WORKERS}, or a "
            "concurrent.futures.Executor such as a Dask client's get_executor()",
            "workers",
        )
    options = {"progress": progress, "workers": workers}
    return prepare(problem, algorithm, seed, journal, parameters, **options).complete()


def prepare(
    problem: Objective,
    algorithm: str | type[Algorithm] | Algorithm,
    seed: int,
    journal: str | os.PathLike[str] | None,
    parameters: dict[str, Any],
    **options: Any,
) -> Run:
    """Validate the arguments as users give them, and return the run, not yet started."""
    if not isinstance(problem, Objective):
        raise ParameterError(f"problem should come from herdlab.problem(...), not be {problem!r}")
    if not isinstance(seed, Integral) or seed < 0:
        raise ParameterError(f"seed={seed!r}: should be a whole number from 0", "seed")
    if not isinstance(journal, str | os.PathLike | None) or journal == "":
        raise ParameterError(f"journal={journal!r}: should be the name of a file", "journal")
    model = algorithm_class(type(algorithm) if isinstance(algorithm, Algorithm) else algorithm)
    known = [*model.model_fields, *Settings.model_fields, *RUN_OPTIONS]
    refuse_unknown(parameters, known)
    settings = {key: value for key, value in parameters.items() if key in Settings.model_fields}
    own = {key: value for key, value in parameters.items() if key not in settings}
    if not isinstance(algorithm, Algorithm):
        algorithm = model.parse(**own)
    elif own:
        given = {key: getattr(algorithm, key) for key in algorithm.model_fields_set}
        algorithm = model.parse(**given | own)
    path = Path(journal).expanduser().absolute() if journal else None
    return Run(problem, algorithm, Settings.parse(**settings), int(seed), journal=path, **options)
