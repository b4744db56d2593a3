"""The export, beside ioh's own logger and as iohinspector reads it."""

import json
import sys

import numpy as np
import pytest
from analysis.made_up import AWKWARD, results, sweep_sizes

from herdlab.analysis.exports import iohprofiler
from herdlab.analysis.performance import measures

BUDGET, INSTANCES, SIZES = 100, (1, 2, 60), (9, 16)


def read(folder):
    manager = pytest.importorskip("iohinspector").DataManager()
    manager.add_folder(str(folder))
    return manager


def strict(path):
    return json.loads(path.read_text(), parse_constant=pytest.fail)


def random_searches(suite, number, folder):
    """The same runs twice: logged by ioh into `folder`, and as results with a class for each n."""
    ioh = pytest.importorskip("ioh")
    sign, random = 1 if suite == "pbo" else -1, np.random.default_rng(0)
    labels = list(map(str, SIZES))
    made = results({("A", n): np.ones((3, 3)) for n in labels}, labels * (sign < 0))
    logger = ioh.logger.Analyzer(root=str(folder), folder_name=suite, algorithm_name="A")
    for row, run in made.runs.iterrows():
        n, instance = int(run.problem), INSTANCES[int(run.instance)]
        problem = ioh.get_problem(number, instance, n, getattr(ioh.ProblemClass, suite.upper()))
        problem.attach_logger(logger)
        points = (
            random.integers(0, 2, (BUDGET, n)) if sign > 0 else random.uniform(-5, 5, (BUDGET, n))
        )
        best = sign * np.maximum.accumulate([sign * problem(x) for x in points])
        changes = np.flatnonzero(np.diff(best, prepend=np.nan))
        made.steps[row] = np.c_[changes + 1, best[changes]]
        x = points[changes[-1]].tolist()
        made.runs.loc[row, ["value", "solution"]] = (
            best[-1],
            "".join(map(str, x)) if sign > 0 else str(x),
        )
        shared = {"suite": suite, "function": number, "n": n}
        entry = made.problems[run.problem]
        entry |= {"name": "ioh", "kind": "bits" if sign > 0 else "reals", "parameters": shared}
        entry["instances"][run.instance] |= {"n": n, "parameters": shared | {"instance": instance}}
        problem.reset()
        problem.detach_logger()
    logger.close()
    return made


SUITES = pytest.mark.parametrize(
    ("suite", "number"), [("pbo", 3), ("pbo", 18), ("bbob", 8), ("bbob", 16)]
)


@SUITES
def test_the_files_are_those_of_iohs_logger(suite, number, tmp_path):
    iohprofiler.write(random_searches(suite, number, tmp_path / "theirs"), tmp_path / "ours")
    folders = tmp_path / "ours" / suite / "algorithm_1", tmp_path / "theirs" / suite
    ours, theirs = (sorted(f.relative_to(folder) for f in folder.rglob("*")) for folder in folders)
    assert ours == theirs
    ours, theirs = (strict(next(folder.glob("*.json"))) for folder in folders)
    for scenario in theirs["scenarios"]:
        for run in scenario["runs"]:
            run["best"]["y"] = pytest.approx(run["best"]["y"])
        logs = [
            (folder / scenario["path"]).read_text().split("evaluations raw_y\n")
            for folder in folders
        ]
        for own, other in list(zip(*logs, strict=True))[1:]:
            own, other = (np.loadtxt(text.splitlines(), ndmin=2) for text in (own, other))
            assert own[:, 0].tolist() == other[:, 0].tolist()
            # ioh's closing row has the last point's value, which herdlab does not keep.
            best_so_far = (np.maximum if suite == "pbo" else np.minimum).accumulate(other[:, 1])
            assert own[:, 1] == pytest.approx(best_so_far, abs=1e-9)
    for key in "function_id", "function_name", "maximization", "attributes", "scenarios":
        assert ours[key] == theirs[key]


@SUITES
def test_iohinspector_gives_our_expected_running_times(suite, number, tmp_path):
    made = random_searches(suite, number, tmp_path / "theirs")
    iohprofiler.write(made, tmp_path / "ours")
    manager = read(tmp_path / "ours" / suite)
    data = manager.select(dimensions=[16]).load(include_meta_data=True)
    aggregate = pytest.importorskip("iohinspector.metrics").aggregate_running_time
    theirs = aggregate(data, maximization=suite == "pbo")
    theirs = theirs[theirs.success_count > 0].iloc[1:-1]  # its outermost targets are rounded
    assert theirs.success_ratio.min() < 0.5 and theirs.success_ratio.max() == 1
    for row in theirs.iloc[[0, len(theirs) // 2, -2, -1]].itertuples():
        for facts in made.problems["16"]["instances"].values():
            instance = iohprofiler.suites.instance(facts)
            facts["target"] = instance.factor * row.raw_y + instance.offset
        assert measures.cells(made).estimate["A", "16"] == pytest.approx(row.ERT)


@pytest.mark.parametrize(("suite", "number"), [("pbo", 3), ("bbob", 8)])
def test_the_gaps_of_a_class_are_in_iohs_raw_values(suite, number, tmp_path):
    runs = measures.runs(random_searches(suite, number, tmp_path))
    for scenario in strict(next(tmp_path.glob("*/*.json")))["scenarios"]:
        raw = np.reshape([run["best"]["y"] for run in scenario["runs"]], (3, 3))
        gaps = abs(raw - (np.max if suite == "pbo" else np.min)(raw, axis=1, keepdims=True))
        found = runs.scaled[runs.problem == str(scenario["dimension"])].to_numpy()
        assert found == pytest.approx(gaps.ravel(), rel=1e-9 * (suite == "bbob"), abs=0)


def test_other_problems_are_parted_by_sense_and_keep_their_values(tmp_path):
    random = np.random.default_rng(0)
    scales = {"tiny": 1e-30, "a/b": 1e5}
    values = {(a, p): scales[p] * random.random(3) for a in AWKWARD[:5] for p in scales}
    made = results(values, minimize=["tiny"])
    iohprofiler.write(made, tmp_path)
    assert {f.name for f in read(tmp_path / "minimized").functions} == {"tiny"}
    assert {f.name for f in read(tmp_path / "maximized").functions if f.maximization} == {"a/b"}

    manager, run = read(tmp_path), ["algorithm_name", "function_name", "run_id"]
    found = manager.overview.select(*run, "evals", "best_y").rows()
    assert sorted(found) == sorted(
        (r.algorithm, r.problem, r.seed + 1, r.evaluations, r.value) for r in made.runs.itertuples()
    )
    logged = manager.load(monotonic=False, include_meta_data=True)
    assert sorted(
        r for r in logged.select(*run, "evaluations", "raw_y").rows() if r[3] < 100
    ) == sorted(
        (r.algorithm, r.problem, r.seed + 1, r.evaluation, r.value)
        for r in made.traces.itertuples()
    )


def test_sizes_are_one_function_and_other_entries_are_not(tmp_path):
    made = sweep_sizes(results({("A", n): [1] for n in ["4", "8", "08"]}))
    iohprofiler.write(made, tmp_path)
    found = read(tmp_path).overview.select("function_id", "function_name", "dimension").rows()
    assert sorted(found) == [(1, "f", 4), (1, "f", 8), (2, "f", 8)]


def test_the_best_point_on_reals_and_an_infeasible_run(tmp_path):
    made = results({("A", "f"): [1 / 3, np.inf]}, ["f"])
    made.problems["f"]["kind"], made.runs["solution"] = "reals", "[0.1, -2e-30]"
    iohprofiler.write(made, tmp_path)
    runs = strict(tmp_path / "minimized/algorithm_1/IOHprofiler_f1.json")["scenarios"][0]["runs"]
    assert runs[0]["best"] == {"evals": 10, "y": 1 / 3, "x": [0.1, -2e-30]}
    assert runs[1]["best"]["y"] == sys.float_info.max
