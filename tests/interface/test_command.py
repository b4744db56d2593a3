import json
import os
import pty
import signal
import subprocess
import sys
import termios

import pytest

import herdlab
from herdlab.cli import main

HERDLAB = [sys.executable, "-m", "herdlab"]


def test_run_prints_what_optimize_returns(capsys):
    words = (
        "run sphere hea --budget 2e3 --seed 4 --mask --encoding gray --json --record discrepancy"
    )
    assert (
        main([*words.split(), "-p", "n=3", "bounds=[-1, 2]", "-a", "herding=MAX", "permute=false"])
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    expected = herdlab.optimize(
        herdlab.problem("sphere", n=3, bounds=(-1, 2)),
        "hea",
        **{"budget": 2000, "seed": 4, "mask": True, "encoding": "gray"},
        **{"herding": "max", "permute": False},
    )
    assert (printed["value"], printed["solution"]) == (expected.value, expected.x.tolist())
    assert printed["trace"] == expected.trace.tolist()
    assert len(printed["records"]["discrepancy"]) == 200


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run lab hea", "did you mean 'labs'"),
        ("run labs hea -p n=1", "n='1'"),
        ("run labs hea -a population", "KEY=VALUE"),
        ("run labs hea -a seed=1", "--seed"),
        ("run labs hea --noise {sd", "YAML"),
        ("run maxsat hea -p path=absent.cnf", "absent.cnf"),
        ("run absent.py:f hea", "no file absent.py"),
        ("list hae", "did you mean 'hea'"),
    ],
)
def test_a_mistake_gives_one_line(capsys, words, message):
    assert main(words.split()) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_users_own_error_keeps_its_traceback(tmp_path):
    (tmp_path / "f.py").write_text("def f(x): return int('five')")
    with pytest.raises(ValueError, match="five"):
        main(["run", f"{tmp_path}/f.py:f", "pbil", "-p", "n=3", "maximize=true"])


def test_a_run_that_fails_prints_its_best_and_the_same_command_resumes(tmp_path, capsys):
    (tmp_path / "f.py").write_text("def f(k, mode): return k if k < 9 else float('nan')")
    words = ["run", f"{tmp_path}/f.py:f", "pso", "--budget", "200", "--journal", f"{tmp_path}/j"]
    words += ["--start", "{k: 2, mode: b}", "--json", "-p", "maximize=true"]
    words += ["variables={k: {low: 1, high: 9, integer: true}, mode: [a, b]}"]
    assert main(words) == 2
    printed = capsys.readouterr()
    assert "NaN at evaluation" in printed.err
    assert json.loads(printed.out)["value"] == json.loads(printed.out)["solution"]["k"] >= 2
    assert main([*words, "--on-failure", "worst"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["value"], result["evaluations"]) == (8, 200)
    assert result["failures"] > 0


def test_list_shows_parameters_and_defaults(capsys):
    assert main(["list"]) == 0
    text = capsys.readouterr().out
    assert all(
        words in text for words in ("pso: ", "inertia = 0.7298", "gap = 5", "maximize = required")
    )


def test_a_terminal_shows_progress_and_ctrl_c_ends_an_endless_run():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    command = [*HERDLAB, "run", "labs", "local_search", "--budget", "1e15"]
    with subprocess.Popen(command, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while shown.count(b"value") < 8:
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    os.close(ours)
