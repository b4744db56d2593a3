"""Every way of getting a function's values gives the same run, and loses nothing."""

import gc
import json
import math
import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import loky
import numpy as np
import psutil
import pytest

import herdlab
from herdlab import catalog, run
from herdlab.calling import dispatch
from herdlab.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore:.*one point at a time", "ignore:.*is noisy")

CASES = [
    (name, kind)
    for name in catalog.names(herdlab.Algorithm)
    for kind in catalog.algorithm_class(name).kinds
]
SPACES = {"bits": {"n": 14}, "reals": {"n": 4, "bounds": (-1, 2)}}
BOX = SPACES["reals"] | {"maximize": False}


def make_rugged():
    def rugged(x):  # not at the module's level, so that workers get it by value
        return math.sin(sum(k * v for k, v in enumerate(x.tolist()))) + float(x.max())

    return rugged


rugged = make_rugged()


class Counted:
    """Counts its calls, and raises Ctrl-C's exception in place of one of them."""

    def __init__(self, function, interrupt_at=None):
        self.function, self.calls = function, 0
        self.interrupt = iter([False] * (interrupt_at - 1) + [True] if interrupt_at else [])

    def __call__(self, x):
        self.calls += 1
        if next(self.interrupt, False):
            raise KeyboardInterrupt
        return self.function(x)


def facts(result):
    return (
        result.point.tolist(),
        result.trace.tolist(),
        (result.value, result.standard_error, result.evaluations, result.generations),
    )


def told(function, *arguments, **options):
    search = herdlab.search(*arguments, **options)
    while search.running:
        search.tell([function(x) for x in search.ask()])
    return search.result()


@pytest.fixture(scope="module")
def pool():
    with loky.ProcessPoolExecutor(2) as executor:
        yield executor


@pytest.mark.parametrize(("name", "kind"), CASES)
@pytest.mark.parametrize("noisy", [False, True])
def test_every_interface_gives_the_same_run(name, kind, noisy, pool, tmp_path):
    space = SPACES[kind] | {"maximize": False, "noisy": noisy}
    options = {"budget": 203, "seed": 3} | ({"noise": {"span": 2}, "mask": True} if noisy else {})

    def run(function, vectorized=False, **more):
        problem = herdlab.problem(function, **space, vectorized=vectorized)
        return facts(herdlab.optimize(problem, name, **options, **more))

    plain = run(rugged)
    assert run(lambda rows: [rugged(x) for x in rows], vectorized=True) == plain
    assert run(rugged, workers=pool) == plain
    assert facts(told(rugged, name, **space, **options)) == plain
    breaking = Counted(rugged, interrupt_at=97)
    with pytest.raises(KeyboardInterrupt):
        run(breaking, journal=tmp_path / "journal")
    assert run(breaking, journal=tmp_path / "journal") == plain
    assert breaking.calls == 203 + 1


@pytest.mark.parametrize(
    "options",
    [
        {"target": -0.9},
        {"generations": 4},
        {"encoding": "gray", "mask": True},
        {"noise": {"sd": 1, "span": 3}},
        {"start": [0, 1, 0, 1], "on_failure": "worst"},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", ["ga", "random_search"])
def test_settings_hold_when_points_go_together(name, options, pool, tmp_path):
    problem, options = herdlab.problem(rugged, **BOX), {"budget": 300} | options
    plain = facts(herdlab.optimize(problem, name, **options))
    for _ in range(2):  # the second time, all of it comes from the journal
        together = herdlab.optimize(problem, name, workers=pool, journal=tmp_path / "j", **options)
        assert facts(together) == plain


@pytest.mark.parametrize(
    "function",
    [
        lambda x, rng: x @ x + rng.normal(),
        lambda x: x @ x + np.random.normal() + random.random(),
    ],
    ids=["rng", "global"],
)
def test_draws_depend_neither_on_the_workers_nor_on_a_break(function, pool, tmp_path):
    def run(seed=1, **more):
        problem = herdlab.problem(function, **BOX, noisy=True)
        return facts(herdlab.optimize(problem, "pso", budget=150, seed=seed, **more))

    assert run() == run(workers=pool) == run(journal=tmp_path / "j") != run(seed=2)
    lines = (tmp_path / "j").read_text().splitlines(keepends=True)
    (tmp_path / "j").write_text("".join(lines[:70]) + lines[70][:25])
    assert run(journal=tmp_path / "j") == run()
    assert len((tmp_path / "j").read_text().splitlines()) == len(lines)


def test_late_draws_and_a_generator_of_the_functions_own_resume_exactly(tmp_path):
    def run(journal=None, stop=999):
        own, calls_left = np.random.default_rng(5), iter(range(stop, -1, -1))

        def function(x):
            late = np.random.normal() + random.gauss() + np.random.default_rng().random()
            return x @ x + own.normal() + late

        def mostly_plain(x):
            if not next(calls_left):
                raise KeyboardInterrupt
            return x @ x if x.tolist() in first else function(x)

        problem = herdlab.problem(mostly_plain, **BOX, noisy=True)
        return facts(herdlab.optimize(problem, "pso", budget=150, journal=journal))

    first = herdlab.search("pso", **BOX, budget=150).ask().tolist()
    with pytest.raises(KeyboardInterrupt):
        run(journal=tmp_path / "j", stop=75)
    assert run(journal=tmp_path / "j") == run()


def test_workers_do_not_repeat_each_others_draws(pool, tmp_path):
    own = np.random.default_rng(0)
    problem = herdlab.problem(lambda x: own.random(), **BOX, noisy=True)
    herdlab.optimize(problem, "pso", budget=100, workers=pool, journal=tmp_path / "j")
    records = (tmp_path / "j").read_text().splitlines()[1:]
    assert len({json.loads(line)["value"] for line in records}) == 100


def test_a_files_own_generator_gives_the_same_run_on_workers(pool, tmp_path):
    (tmp_path / "drawing.py").write_text(
        "import numpy as np\nRNG = np.random.default_rng(1)\ndef f(x): return x @ x + RNG.normal()"
    )
    problem = herdlab.problem(f"{tmp_path}/drawing.py:f", **BOX, noisy=True)
    here, there = (herdlab.optimize(problem, "pso", budget=99, workers=w) for w in (1, pool))
    assert facts(here) == facts(there)


def test_a_users_algorithm_keeps_its_own_draws_in_every_interface(pool):
    class Sampler(herdlab.Algorithm):
        kinds = ("reals",)

        def search(self, evaluator):
            while evaluator.running:
                evaluator.score_all(np.random.uniform(-1, 2, (7, 4)))

    def drawing(x):
        return rugged(x) + 0 * np.random.rand()

    problem = herdlab.problem(drawing, **BOX, noisy=False)
    plain = facts(herdlab.optimize(problem, Sampler, budget=50))
    assert facts(herdlab.optimize(problem, Sampler, budget=50, workers=pool)) == plain
    assert facts(told(drawing, Sampler, **BOX, budget=50)) == plain


def test_own_workers_are_fresh_processes_that_see_the_environment(monkeypatch):
    before, parent = set(psutil.Process().children()), os.getpid()
    problem = herdlab.problem(
        lambda x: int(os.environ["HERDLAB_TEST_VALUE"]) * (os.getpid() != parent), **BOX
    )
    for value in 1, 2:
        monkeypatch.setenv("HERDLAB_TEST_VALUE", str(value))
        assert herdlab.optimize(problem, "pso", budget=40, workers=2).value == value
    left = set(psutil.Process().children()) - before
    assert all("resource_tracker" in " ".join(child.cmdline()) for child in left)


@pytest.mark.parametrize("executor", [ThreadPoolExecutor, ProcessPoolExecutor])
@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_standard_executors_serve_functions_and_built_in_problems(executor):
    with executor(2) as workers:
        for problem in herdlab.problem(rugged, **BOX), herdlab.problem("nk", n=20):
            results = [herdlab.optimize(problem, "ga", budget=90, workers=w) for w in (1, workers)]
            assert facts(results[0]) == facts(results[1])


def test_a_dask_cluster_serves_as_workers():
    distributed = pytest.importorskip("distributed")
    problem = herdlab.problem(rugged, **BOX)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **options) as client:
        there = herdlab.optimize(problem, "pso", budget=100, workers=client.get_executor())
    assert facts(there) == facts(herdlab.optimize(problem, "pso", budget=100))


def test_an_algorithm_with_one_point_at_a_time_says_so(pool, recwarn):
    problem = herdlab.problem(rugged, n=9, maximize=True)
    herdlab.optimize(problem, "ga", budget=60, workers=pool)
    assert not recwarn
    with pytest.warns(match="Annealing offers one point at a time"):
        herdlab.optimize(problem, "annealing", budget=60, workers=pool)


def test_a_workers_error_arrives_as_itself_with_its_traceback():
    class Odd(Exception):
        pass

    def failing(x):
        if x[0] > 1.5:
            raise Odd("too far")
        return x @ x

    with pytest.raises(Odd, match="too far") as raised:
        herdlab.optimize(herdlab.problem(failing, **BOX), "pso", budget=99, workers=2)
    assert "in failing" in str(raised.value.__cause__)


def test_a_worker_that_dies_ends_the_run_with_its_best():
    problem = herdlab.problem(lambda x: os._exit(1) if x @ x < 0.1 else x @ x, **BOX)
    with pytest.raises(BrokenExecutor) as raised:
        herdlab.optimize(problem, "pso", budget=9999, workers=2, on_failure="worst")
    assert raised.value.result.value < 2


def test_ctrl_c_ends_workers_that_are_busy():
    before, run = set(psutil.Process().children(recursive=True)), os.getpid()
    problem = herdlab.problem(lambda x: os.kill(run, signal.SIGINT) or time.sleep(999), **BOX)
    with pytest.raises(KeyboardInterrupt):
        herdlab.optimize(problem, "pso", population=1, budget=9, workers=2)
    left = set(psutil.Process().children(recursive=True)) - before
    assert all("resource_tracker" in " ".join(child.cmdline()) for child in left)


def fragile(x):
    return 1 / 0 if x[0] > 1.5 else math.nan if x[1] > 1.5 else None if x[2] > 1.5 else x @ x


@pytest.mark.parametrize("ending", [KeyboardInterrupt, SystemExit, ZeroDivisionError])
def test_whatever_ends_a_run_carries_the_best_so_far(ending):
    seen = []

    def function(x):
        if len(seen) == 90:
            raise ending
        seen.append(rugged(x))
        return seen[-1]

    with pytest.raises(ending) as raised:
        herdlab.optimize(herdlab.problem(function, **BOX), "pso", budget=999)
    result = raised.value.result
    assert (result.value, result.evaluations) == (min(seen), 90)
    assert rugged(result.x) == result.value


def test_values_that_had_arrived_count_although_an_earlier_one_failed():
    problem = herdlab.problem(lambda rows: [math.nan, *range(19)], **BOX, vectorized=True)
    with pytest.raises(ValueError, match="NaN at evaluation 1,") as raised:
        herdlab.optimize(problem, "pso", budget=99)
    assert raised.value.result.value == 0


@pytest.mark.parametrize("bad", [math.nan, "3"])
@pytest.mark.parametrize("name", ["pbil", "local_search"])
@pytest.mark.parametrize("at", [3, 40])
def test_the_error_names_the_evaluation_and_the_point(bad, name, at):
    seen = []
    problem = herdlab.problem(
        lambda x: seen.append(x.tolist()) or (bad if len(seen) == at else 1), n=9, maximize=True
    )
    with pytest.raises(ValueError, match=f"at evaluation {at}, for x") as raised:
        herdlab.optimize(problem, name, budget=99, mask=True)
    assert str(seen[-1]) in str(raised.value)


def test_failures_can_count_as_worst():
    seen = []
    problem = herdlab.problem(lambda x: seen.append(x) or fragile(x), **BOX)
    result = herdlab.optimize(problem, "pso", budget=500, on_failure="worst")
    assert result.failures == sum(x[:3].max() > 1.5 for x in seen) > 5
    assert result.value == min(x @ x for x in seen if x[:3].max() <= 1.5)
    with ThreadPoolExecutor(3) as threads:
        again = herdlab.optimize(problem, "pso", budget=500, on_failure="worst", workers=threads)
    assert (facts(again), again.failures) == (facts(result), result.failures)
    with pytest.raises(ValueError, match=r"every evaluation failed.*IndexError"):
        herdlab.optimize(herdlab.problem(lambda x: x[9], **BOX), "ga", budget=9, on_failure="worst")


KILLED = """
import os, sys, time, herdlab
def slow(x):
    with open("calls", "a") as calls:
        print(os.getpid(), x.tolist(), file=calls)
    time.sleep(0.003)
    return x @ x
problem = herdlab.problem(slow, n=4, bounds=(-1, 2), maximize=False)
print(herdlab.optimize(problem, "pso", budget=300, workers=int(sys.argv[1]), journal="j").value)
"""


@pytest.mark.parametrize("workers", [1, 3])
def test_a_kill_costs_only_the_evaluations_in_flight(workers, tmp_path):
    command, calls = [sys.executable, "-c", KILLED, str(workers)], tmp_path / "calls"
    calls.touch()
    moments = sorted(random.Random(workers).sample(range(1, 200), 2))
    for moment in moments:
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
            while calls.read_text().count("\n") < moment and process.poll() is None:
                time.sleep(0.002)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGKILL)
        psutil.wait_procs(children, timeout=3)
        assert all(not c.is_running() or c.status() == psutil.STATUS_ZOMBIE for c in children)
    printed = subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout
    unbroken = herdlab.optimize(herdlab.problem(lambda x: x @ x, **BOX), "pso", budget=300)
    assert float(printed) == unbroken.value
    assert 300 <= calls.read_text().count("\n") <= 300 + len(moments) * workers


def scaled(factor):
    return lambda x, shift=0: factor * (x @ x) + shift


@pytest.mark.parametrize(
    ("function", "about", "options", "cause"),
    [
        (scaled(2), {}, {}, "function.factor has changed, and evaluation 1 gives"),
        (lambda x, shift=0: abs(x).sum(), {}, {}, "function.code has changed"),
        (scaled(1), {"args": {"shift": 1}}, {}, "args"),
        (scaled(1), {"maximize": True}, {}, "maximize = False, not True"),
        (scaled(1), {"bounds": (-1, 3)}, {}, "bounds"),
        (scaled(1), {}, {"seed": 1}, "seed = 0, not 1"),
        (scaled(1), {}, {"budget": 60}, "budget = 50, not 60"),
        (scaled(1), {}, {"inertia": 0.5}, "inertia"),
    ],
)
def test_the_journal_of_another_run_is_refused_and_kept(function, about, options, cause, tmp_path):
    usual = {"budget": 50, "journal": tmp_path / "j"}
    herdlab.optimize(herdlab.problem(scaled(1), **BOX), "pso", **usual)
    written = (tmp_path / "j").read_bytes()
    with pytest.raises(ValueError, match=f"journal of another run: .*{cause}"):
        herdlab.optimize(herdlab.problem(function, **BOX | about), "pso", **usual | options)
    assert (tmp_path / "j").read_bytes() == written


def test_a_repaired_function_resumes_where_it_failed(tmp_path):
    def run(function, **more):
        return herdlab.optimize(herdlab.problem(function, **BOX), "pso", budget=400, **more)

    with pytest.raises(ValueError, match="NaN") as raised:
        run(lambda x: x @ x if x @ x > 0.05 else math.nan, journal=tmp_path / "j")
    repaired = Counted(lambda x: x @ x)
    assert facts(run(repaired, journal=tmp_path / "j")) == facts(run(lambda x: x @ x))
    assert repaired.calls <= 400 - (raised.value.result.evaluations - 1) + 4 < 350


def test_a_journal_survives_an_editor_and_names_its_damage(tmp_path):
    def run():
        return facts(herdlab.optimize(problem, "ga", budget=30, journal=path))

    path, problem = tmp_path / "new" / "j", herdlab.problem(calls := Counted(rugged), **BOX)
    first, text = run(), path.read_text()
    assert [json.loads(line).get("evaluation") for line in text.splitlines()] == [
        None,
        *range(1, 31),
    ]
    path.write_text("\ufeff" + text.replace("\n", "\r\n\r\n"), "utf-8")
    assert (run(), calls.calls) == (first, 30)
    path.write_text(text[:10])
    assert run() == first
    path.write_text(text.replace('"value"', '"val', 1))
    with pytest.raises(ValueError, match="j:2: this record is damaged"):
        run()
    path.write_text("my notes")
    with pytest.raises(ValueError, match="not a journal"):
        run()
    assert path.read_text() == "my notes"


@pytest.mark.parametrize(("seconds", "kept"), [(1e-5, False), (1e-3, True)])
def test_the_workflow_keeps_a_journal_only_for_slow_calls(seconds, kept, tmp_path, monkeypatch):
    spent = [0.0]
    monkeypatch.setattr(dispatch, "time", SimpleNamespace(perf_counter=lambda: sum(spent)))
    problem = herdlab.problem(lambda x: spent.append(seconds if spent[1:] else 9) or x @ x, **BOX)
    arguments = problem, catalog.define_algorithm("pso"), Settings(budget=80), 0
    result = run.run(*arguments, journal=tmp_path / "j", only_if_slow=True)
    assert facts(result) == facts(run.run(*arguments))
    assert (tmp_path / "j").exists() == kept


def test_the_callers_generators_are_its_own_during_a_search():
    class Sampler(herdlab.Algorithm):
        def search(self, evaluator):
            evaluator.score(np.random.default_rng().integers(2, size=60))

    def draws():
        np.random.seed(1)
        with herdlab.search(Sampler, n=60, maximize=True, budget=1) as search:
            return search.ask().tolist(), np.random.rand(), np.random.default_rng().random()

    first, second = draws(), draws()
    assert first[:2] == second[:2] == (first[0], np.random.RandomState(1).rand())
    assert first[2] != second[2]


def test_a_search_refuses_bad_answers_and_goes_on():
    search = herdlab.search("pso", **BOX, budget=30)
    with pytest.raises(ValueError, match="none is open"):
        search.tell([1] * 20)
    with pytest.raises(ValueError, match="no result"):
        search.result()
    points = search.ask()
    assert np.array_equal(points, search.ask())
    for values, message in ([1], "20 points, but tell got 1"), ([math.nan] * 20, "not a number"):
        with pytest.raises(ValueError, match=message):
            search.tell(values)
    search.tell(range(20))
    assert (search.result().value, search.result().x.tolist()) == (0, points[0].tolist())
    search.tell(np.ones(len(search.ask())))
    assert (search.running, search.result().evaluations) == (False, 30)
    with pytest.raises(ValueError, match="has ended"):
        search.ask()


def test_an_abandoned_search_leaves_nothing_running_and_resumes(tmp_path):
    threads, options = set(threading.enumerate()), BOX | {"budget": 90, "journal": tmp_path / "j"}
    search = herdlab.search("pso", **options)
    search.tell([rugged(x) for x in search.ask()])
    del search
    gc.collect()
    assert set(threading.enumerate()) <= threads
    resumed = told(calls := Counted(rugged), "pso", **options)
    assert (facts(resumed), calls.calls) == (facts(told(rugged, "pso", **BOX, budget=90)), 70)
