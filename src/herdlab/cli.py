"""The `herdlab` command. Each subcommand imports what it needs, so that it starts quickly."""

import argparse
import gc
import json
import os
import sys
import warnings
from pathlib import Path
from typing import Any

from herdlab.core.garbage import collection_paused
from herdlab.settings import RUN_KEYS, RUN_OPTIONS, Settings

DEFAULT_BUDGET = 200_000
RUN_USAGE = f"""\
Without --generations or --seconds, the budget is {DEFAULT_BUDGET} by default.

examples:
  herdlab run labs hea --budget 200000 -p n=64 -a herding=max
  herdlab run maxsat annealing --budget 100000 -p path=instance.cnf --json
  herdlab run mine.py:score pso --generations 400 -p n=10 maximize=false 'bounds=[-5, 5]'
  herdlab run slow.py:score ga --seconds 600 --workers 4 --journal run.journal -p n=40 maximize=true
"""


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="herdlab", description="Reproducible black-box optimisation."
    )
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser(
        "run",
        help="run one optimisation",
        epilog=RUN_USAGE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.set_defaults(command=run_once)
    for flag, what in ("-p", "problem"), ("-a", "algorithm"):
        run.add_argument(what, help="A name from `herdlab list`, or file.py:name.")
        run.add_argument(
            flag,
            dest=f"{what}_parameters",
            metavar="KEY=VALUE",
            nargs="+",
            action="extend",
            default=[],
            help=f"The {what}'s parameters, with values as in an experiment file.",
        )
    for key, field in Settings.model_fields.items():
        switch: Any = {"action": "store_const", "const": "true"} if field.annotation is bool else {}
        run.add_argument(f"--{key.replace('_', '-')}", help=field.description, **switch)
    run.add_argument("--seed", type=int, default=0, help="The run's seed; 0 by default.")
    run.add_argument("--workers", type=int, help="Processes that share a generation.")
    run.add_argument("--journal", help="A file of the evaluations; the same command resumes.")
    run.add_argument("--json", action="store_true", help="Print the whole result as JSON.")

    listing = commands.add_parser("list", help="show algorithms and problems, with parameters")
    listing.set_defaults(command=list_components)
    listing.add_argument("names", nargs="*", help="show only these: names, or file.py:Class")
    listing.add_argument("--markdown", action="store_true", help="print the reference page")

    init = commands.add_parser("init", help="write the workflow into a folder")
    init.set_defaults(command=init_folder)
    init.add_argument("folder", type=Path)
    return top


def _value(key: str, text: str) -> Any:
    """Lists and mappings are YAML. Anything else stays text, which validation converts."""
    if key == "path" or not text.startswith(("[", "{")):
        return text
    from ruamel.yaml import YAML, YAMLError

    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError:
        raise ValueError(f"{key}={text} is not a YAML list or mapping") from None


def _parameters(pairs: list[str]) -> dict[str, Any]:
    parameters = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals or key in parameters:
            raise ValueError(f"{pair!r} should be KEY=VALUE, with each key given once")
        parameters[key] = _value(key, text)
    return parameters


def run_once(options: argparse.Namespace) -> None:
    with collection_paused():
        from tqdm import tqdm

        from herdlab.catalog import problem
        from herdlab.run import optimize

        gc.freeze()  # what the imports made lives to the end, so the collector may skip it

    given = {key: getattr(options, key) for key in Settings.model_fields}
    pairs = [f"{key}={text}" for key, text in given.items() if text is not None]
    parameters = _parameters(pairs + options.algorithm_parameters)
    for key in parameters:
        if key in RUN_KEYS and key not in Settings.model_fields:
            remedy = f": use --{key}" if key in RUN_OPTIONS else ""
            raise ValueError(f"{key} is no parameter of the algorithm{remedy}")
    if not {"generations", "seconds"} & set(parameters):
        parameters.setdefault("budget", DEFAULT_BUDGET)
    budget = Settings.parse(budget=parameters.get("budget")).budget
    objective = problem(options.problem, **_parameters(options.problem_parameters))
    how = {key: getattr(options, key) for key in RUN_OPTIONS}
    bar = tqdm(total=budget, unit=" evaluations", unit_scale=True, leave=False, disable=None)

    def show(evaluations: int, value: float) -> None:
        bar.set_postfix_str(f"value {value:.6g}", refresh=False)
        bar.update(evaluations - bar.n)

    try:
        with bar, warnings.catch_warnings():
            warnings.showwarning = lambda text, *_: bar.write(f"herdlab: {text}", sys.stderr)
            result = optimize(objective, options.algorithm, progress=show, **how, **parameters)
    except BaseException as error:
        if so_far := getattr(error, "result", None):
            print("herdlab: the run ended early, with this as its best so far", file=sys.stderr)
            _print_result(so_far, options.json)
        raise
    _print_result(result, options.json)


def _print_result(result: Any, as_json: bool) -> None:
    from herdlab.experiments.storage.output import bit_string

    solution = result.x if isinstance(result.x, dict) else result.x.tolist()
    summary = {
        "value": result.value,
        "evaluations": result.evaluations,
        "generations": result.generations,
        "solution": bit_string(result.point) if result.point.dtype == "uint8" else solution,
    }
    usual = {"standard_error": None, "noisy": False, "failures": 0, "repeatable": True}
    more = {key: getattr(result, key) for key in usual}
    if as_json:
        more |= {"x": result.x, "trace": result.trace, "records": result.records}
        print(json.dumps(summary | more, default=lambda array: array.tolist()), flush=True)
    else:
        summary |= {key: value for key, value in more.items() if value != usual[key]}
        print(*(f"{key}: {value}" for key, value in summary.items()), sep="\n", flush=True)


def list_components(options: argparse.Namespace) -> None:
    from herdlab import manual

    print(manual.markdown() if options.markdown else manual.plain(options.names), end="")


def init_folder(options: argparse.Namespace) -> None:
    from herdlab.scaffold import init, welcome

    print(welcome(options.folder, init(options.folder)))


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads only slow the start
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # searching for them does too
    options = parser().parse_args(arguments)
    try:
        options.command(options)
    except KeyboardInterrupt:
        return 130
    except ValueError as error:
        from herdlab.users.files import raised_by_user

        if raised_by_user(error) or error.__cause__:  # a worker's traceback is the cause
            raise
        print(f"herdlab: {error}", file=sys.stderr)
        return 2
    return 0
