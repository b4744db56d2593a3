import random
from pathlib import Path

import pytest

from herdlab.experiments.jobs import plan
from herdlab.experiments.reading import experiment
from herdlab.experiments.reading.schema import ExperimentError

CLEAN = """\
title: Café
budget: 100
runs: 2
algorithms:
  SA: {name: annealing}
  HEA:
    name: hea
    permute: true
    learning_rate: 5e-5
problems:
  J5: {name: jump, n: 20, gap: 5}
  LA:
    name: labs
    n: 10
"""
SHIPPED = sorted(Path(__file__).parents[2].glob("config/experiments/*.yaml"))


def test_cells_are_algorithms_by_problems_in_the_order_of_the_file(read):
    cells = read(CLEAN).cells
    assert [cell.label for cell in cells] == ["SA on J5", "SA on LA", "HEA on J5", "HEA on LA"]
    assert cells[2].algorithm.model.learning_rate == 5e-5


@pytest.mark.parametrize(
    "contents",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("    ", "\t", 1),
        CLEAN.replace(": ", ":\t"),
        CLEAN.replace(": ", ":\xa0"),
        CLEAN.replace("\n", " \t\n\n"),
        CLEAN.replace("true", "TRUE").replace("100", "1e2").replace("n: 20", "n: '20'"),
        CLEAN.replace("true", "yes"),
        CLEAN.replace("é", "e\u0301"),
        "---\n" + CLEAN + "...",
    ],
)
def test_files_as_people_save_them_give_the_same_plan(read, contents):
    assert plan.summary(read(contents)) == plan.summary(read(CLEAN))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("budget:", "budgte:", 2, "'budgte' (did you mean 'budget'?)"),
        ("budget: 100", "budget: -1", 2, "budget=-1"),
        ("budget: 100\n", "", 4, "give budget, generations or seconds"),
        ("runs: 2", "runs: 0", 3, "runs=0"),
        ("runs: 2", "runs: 1e9", 3, "the limit is"),
        ("runs: 2\n", "", 1, "runs is required"),
        ("  HEA:", "  SA:", 6, "duplicate key 'SA' (first on line 5)"),
        ("    n: 10", "    n: 10\n    n: 11", 15, "duplicate key 'n'"),
        ("    n: 10", "    <<: {budget: 9}\n    n: 10\n    n: 11", 16, "duplicate key 'n'"),
        ("annealing", "anealing", 5, "(did you mean 'annealing'?)"),
        ("{name: annealing}", "annealing", 5, "expected a name and parameters"),
        ("name: annealing", "nmae: annealing", 5, "name is required"),
        ("permute", "permtue", 8, "(did you mean 'permute'?)"),
        ("permute: true", "budget: 5", 8, "at the top or to a problem"),
        ("permute: true", "swep: {}", 8, "(did you mean 'sweep'?)"),
        ("permute: true", "sweep: {population: 3}", 8, "sweep takes lists"),
        ("permute: true", "sweep: {population: [3, 3]}", 6, "occurs twice"),
        ("permute: true", "record: [positions]", 8, "no probe 'positions'"),
        ("5e-5", "-1", 9, "learning_rate=-1"),
        ("    n: 10", "    n: 10\n    noise: -1", 15, "sd=-1"),
        ("    n: 10", "    n: 10\n    targets: [a]", 15, "targets"),
        ("labs", "sphere", 5, "'SA' on 'LA'"),
        ("labs\n    n: 10", "maxsat\n    path: no.cnf", 14, "there is no file no.cnf"),
        ("labs\n    n: 10", "maxsat\n    path: '*.cnf'", 14, "no file matches '*.cnf'"),
        ("labs\n    n: 10", "maxsat\n    url: https://a.invalid/b", 14, "needs the file's sha256"),
        ("labs\n    n: 10", "maxsat\n    url: ftp://a.invalid/b", 14, "url="),
        ("name: labs", "name: mine.py:f", 13, "there is no file mine.py"),
        ("gap: 5}", "gap: 5", 12, "expected ',' or '}'"),
        ("Café", "!!python/object:os.system x", 1, "not supported"),
        ("Café", "&loop [*loop]", 1, "over the limit"),
        ("  J5", "  ''", 11, "a label is one line"),
        (CLEAN, "", 1, "expected the keys"),
    ],
)
def test_a_mistake_is_one_line_with_its_place(read, old, new, line, cause):
    with pytest.raises(ExperimentError) as caught:
        read(CLEAN.replace(old, new))
    assert str(caught.value).startswith(f"e.yaml:{line}: ")
    assert cause in str(caught.value)
    assert "\n" not in str(caught.value)


def test_another_encoding_is_named(read):
    with pytest.raises(ExperimentError, match=r"e\.yaml:1: .*UTF-8"):
        read(CLEAN.encode("cp1252"))


def test_a_huge_sweep_is_refused_before_it_is_expanded(read):
    axes = ", ".join(f"p{i}: {list(range(100))}" for i in range(8))
    with pytest.raises(ExperimentError, match="the sweep exceeds the limit"):
        read(CLEAN.replace("permute: true", f"sweep: {{{axes}}}"))


def test_mangled_files_give_a_plan_or_a_clear_error(read):
    rng, refused = random.Random(0), 0
    pieces = [*"{}[]:,-&*!|>'\"%?#\t\n\0", "<<: ", "~", ".inf", "!!int ", "2020-01-01", "9" * 30]
    for _ in range(400):
        start = rng.randrange(len(CLEAN))
        text = CLEAN[:start] + rng.choice(pieces) + CLEAN[start + rng.randrange(4) :]
        try:
            assert plan.summary(read(text.encode()))["cells"]
        except ExperimentError as error:
            assert str(error).startswith("e.yaml:") and "\n" not in str(error)
            refused += 1
    assert 200 < refused < 400


def test_labels_stay_as_typed(read):
    labels = ["1.10", "1.1", "010", "no", "null", "2020-01-01", "=x", "=", "a/b", "h± 50%"]
    entries = "".join(f"  {label}: {{name: labs, n: 9}}\n" for label in labels)
    found = read(CLEAN[: CLEAN.index("  J5")] + entries)
    assert list(plan.summary(found)["problems"]) == labels


def test_entries_override_defaults_and_merge_anchors(read):
    summary = plan.summary(
        read("""
        budget: 100
        noise: 0.5
        runs: 1
        algorithms:
          GA: {name: ga}
        problems:
          A: &a {name: labs, n: 10, targets: [2, 3]}
          B: {<<: *a, n: 12, budget: null, generations: 7, noise: null}
        """)
    )
    a, b = summary["problems"].values()
    assert (a["budget"], a["generations"], a["noise"]["sd"]) == (100, None, 0.5)
    assert (b["budget"], b["generations"], b["noise"]) == (None, 7, None)
    assert (b["parameters"]["n"], b["targets"]) == (12, [2, 3])


def test_a_sweep_is_the_product_of_its_lists(read):
    sweep = "sweep: {population: [4, 6], herding: [max, spin]}"
    text = CLEAN.replace("permute: true", sweep).replace("n: 10", "n: 10\n    sweep: {budget: [7]}")
    summary = plan.summary(read(text))
    assert list(summary["algorithms"])[1:] == [
        "HEA (population=4, herding=max)",
        "HEA (population=4, herding=spin)",
        "HEA (population=6, herding=max)",
        "HEA (population=6, herding=spin)",
    ]
    last = summary["algorithms"]["HEA (population=6, herding=spin)"]
    assert last["sweep"] == {"label": "HEA", "values": {"population": 6, "herding": "spin"}}
    assert last["parameters"]["population"] == 6
    assert summary["problems"]["LA (budget=7)"]["budget"] == 7


def test_a_glob_makes_a_problem_of_each_file(read):
    for name in ["in/b.cnf", "in/a.cnf", "in/deep/a.cnf", "in/._a.cnf", "in/a.txt"]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"c {name}\np cnf 2 1\n1 2 0\n")
    text = CLEAN.replace("labs\n    n: 10", "maxsat\n    path: in/**/*.cnf")
    problems = plan.summary(read(text))["problems"]
    assert list(problems) == ["J5", "LA (a.cnf)", "LA (b.cnf)", "LA (deep/a.cnf)"]
    assert problems["LA (deep/a.cnf)"]["parameters"]["path"] == "in/deep/a.cnf"


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_shipped_experiments_are_valid(path):
    assert experiment.read(path).cells


CLASSES = """
budget: 10
runs: 2
first_seed: 1000
algorithms:
  R: {name: random_search}
problems:
  NK: {name: nk, sweep: {n: [8, 9]}, instances: 2}
  Some: {name: bqp, n: 5, instances: [7, 3]}
  Files: {name: maxsat, instances: "set/*.cnf"}
  Own: {name: "own.py:f", n: 2, maximize: true, instances: 1, sweep: {args.k: [5]}}
"""


def test_instances_make_one_problem_of_several_cells(read):
    Path("set").mkdir()
    Path("own.py").write_text("def f(x, k, instance):\n    return k")
    for name in "ab":
        Path(f"set/{name}.cnf").write_text(f"c {name}\np cnf 2 1\n1 2 0\n")
    found = read(CLASSES)
    problems = plan.summary(found)["problems"]
    assert {label: list(about["instances"]) for label, about in problems.items()} == {
        "NK (n=8)": ["0", "1"],
        "NK (n=9)": ["0", "1"],
        "Some": ["7", "3"],
        "Files": ["a.cnf", "b.cnf"],
        "Own (args.k=5)": ["0"],
    }
    assert problems["Some"]["instances"]["7"]["parameters"]["seed"] == 7
    assert "seed" not in problems["Some"]["parameters"]
    assert found.cells[-1].problem.arguments["args"] == {"k": 5, "instance": 0}
    alone = read(CLASSES.replace("instances: [7, 3]", "seed: 7")).cells
    assert alone[4].key == found.cells[4].key


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{name: onemax, n: 5, instances: 3}", "has no seed"),
        ("{name: nk, instances: 0}", "takes a number"),
        ("{name: nk, instances: true}", "takes a number"),
        ("{name: nk, instances: [1, a]}", "takes a number"),
        ("{name: nk, instances: [1, 1]}", "occurs twice"),
        ("{name: nk, instances: 10000000000}", "over the limit"),
        ("{name: nk, instances: 2, seed: 1}", "leave one of them out"),
        ("{name: maxsat, instances: 'no/*.cnf'}", "no file matches"),
        ("{name: nk, instnces: 2}", "did you mean 'instances'"),
    ],
)
def test_a_mistake_in_a_class_is_named_with_its_line(read, entry, cause):
    with pytest.raises(ExperimentError, match=f"e.yaml:15: 'P'.*{cause}"):
        read(f"{CLEAN}  P: {entry}")


def test_a_file_that_changes_the_folder_on_import_is_found(read):
    Path("in").mkdir()
    Path("moves.py").write_text("import os\nos.chdir('in')\nf = lambda x: 1")
    assert read(CLEAN + "  Own: {name: moves.py:f, n: 2, maximize: true}").cells
    assert Path("moves.py").exists()
