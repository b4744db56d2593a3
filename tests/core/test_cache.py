"""Compiled code: never stale, never required to be on disk, and the same on every CPU."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from herdlab.core.sources import PACKAGE

COUNT_ONES = """
import herdlab
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    value = herdlab.problem("onemax", n=4)("1101")
print(value, bool(compilations.buffer))
"""


def start(*arguments, **environment):
    environment = os.environ | {key: str(value) for key, value in environment.items()}
    command = [sys.executable, "-B", *arguments]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def output(process):
    text, _ = process.communicate()
    assert process.returncode == 0
    return text.strip()


def test_an_edit_to_a_callee_in_another_file_is_compiled(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "herdlab", ignore=shutil.ignore_patterns("__pycache__"))

    def count():
        return output(start("-c", COUNT_ONES, PYTHONPATH=tmp_path, HERDLAB_CACHE=tmp_path / "c"))

    assert count() == "3.0 True"
    callee = tmp_path / "herdlab/core/bits.py"
    callee.touch()
    assert count() == "3.0 False"
    callee.write_text(callee.read_text().replace("ones = 0", "ones = 1"))
    assert count() == "4.0 True"


def test_workers_share_a_cold_cache_and_replace_a_damaged_one(tmp_path):
    workers = [start("-c", COUNT_ONES, HERDLAB_CACHE=tmp_path) for _ in range(4)]
    assert {output(worker).split()[0] for worker in workers} == {"3.0"}
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-50])
    assert output(start("-c", COUNT_ONES, HERDLAB_CACHE=tmp_path)) == "3.0 True"
    assert output(start("-c", COUNT_ONES, HERDLAB_CACHE=tmp_path)) == "3.0 False"


def test_no_cache_folder_is_needed(tmp_path):
    (tmp_path / "file").touch()
    assert output(start("-c", COUNT_ONES, HERDLAB_CACHE=tmp_path / "file/cache")) == "3.0 True"


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="names x86 targets")
def test_every_algorithm_and_problem_gives_the_same_bits_on_every_target(tmp_path):
    script = Path(__file__).with_name("every_pair.py")
    targets = [{}, {"NUMBA_CPU_NAME": "generic"}]
    if "avx2" in Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else False:
        targets.append({"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""})
    native, *others = map(output, [start(script, tmp_path, **target) for target in targets])
    assert len(native.splitlines()) > 200
    for other in others:
        assert other.splitlines() == native.splitlines()
