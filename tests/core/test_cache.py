"""Compiled code is never stale, need not be on disk, and gives the same bits on every CPU."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import every_kernel
import llvmlite.binding
import pytest

import herdlab
from herdlab.core.sources import PACKAGE

# Prints the value of an expression, and the names of the functions that were compiled for it.
REPORT = """
import json, herdlab
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    value = {}
names = {{e.data["dispatcher"].py_func.__qualname__ for _, e in compilations.buffer}}
print(json.dumps([value, sorted(names)]))
"""
COUNT_ONES = REPORT.format('herdlab.problem("onemax", n=4)("1101")')
ITS_KERNELS = ["ProblemHandle.evaluate", "Unitation.evaluate", "count_ones", "word_at"]


def start(*arguments, **environment):
    environment = os.environ | {key: str(value) for key, value in environment.items()}
    return subprocess.Popen([sys.executable, *arguments], env=environment, stdout=subprocess.PIPE)


def output(process):
    text, _ = process.communicate()
    assert process.returncode == 0
    return json.loads(text)


def test_an_edit_recompiles_what_depends_on_it_and_nothing_else(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "herdlab")

    def count():
        return output(start("-c", COUNT_ONES, PYTHONPATH=tmp_path, HERDLAB_CACHE=tmp_path / "c"))

    def edit(name, old, new):
        file = tmp_path / "herdlab" / name
        file.write_text(file.read_text().replace(old, new))

    assert count() == [3, ITS_KERNELS]
    edit("core/bits.py", "ones = 0", "ones = 1 + 0")
    assert count() == [4, ["Unitation.evaluate", "count_ones", "word_at"]]
    # The caller is compiled around its helpers from the cache. It now allocates, too.
    edit("problems/parts/unitation.py", "allocates=False", "allocates=True")
    edit("problems/parts/unitation.py", "[count_ones(x)]", "[count_ones(x)] + np.ones(len(x))[1]")
    value, compiled = count()
    assert (value, {*compiled} & {*ITS_KERNELS}) == (5, {"Unitation.evaluate"})
    (tmp_path / "herdlab/core/bits.py").touch()
    assert count() == [5, []]


def test_processes_share_the_compiling_and_replace_a_damaged_file(tmp_path):
    processes = [start("-c", COUNT_ONES, HERDLAB_CACHE=tmp_path) for _ in range(3)]
    values, compiled = zip(*map(output, processes), strict=True)
    assert values == (3, 3, 3)
    assert sorted(name for names in compiled for name in names) == ITS_KERNELS
    assert [file.suffix for file in tmp_path.iterdir()] == [".kernel"] * len(ITS_KERNELS)
    [file] = tmp_path.glob("*Unitation.evaluate*")
    file.write_bytes(file.read_bytes()[:-50])
    assert output(start("-c", COUNT_ONES, HERDLAB_CACHE=tmp_path)) == [3, ["Unitation.evaluate"]]
    assert output(start("-c", COUNT_ONES, HERDLAB_CACHE=tmp_path)) == [3, []]


def test_no_cache_folder_is_needed(tmp_path):
    (tmp_path / "file").touch()
    ran = start("-c", COUNT_ONES, HERDLAB_CACHE=tmp_path / "file/cache")
    assert output(ran) == [3, ITS_KERNELS]


def test_a_users_algorithm_takes_herdlabs_kernels_from_the_cache():
    swaps = f"{PACKAGE.parents[1]}/examples/swaps.py:Swaps"
    run = f'herdlab.optimize(herdlab.problem("labs"), {swaps!r}, budget=900).trace.tolist()'
    expected = eval(run, {"herdlab": herdlab})
    trace, compiled = output(start("-c", REPORT.format(run)))
    assert trace == expected
    assert "climb" in compiled
    assert not [name for name in compiled if name.startswith(("Tally", "Random"))]


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="names x86 targets")
def test_every_algorithm_and_problem_gives_the_same_bits_on_every_target():
    """The targets have SSE2, AVX2 and AVX-512, as far as this CPU can run them."""
    targets = [{"NUMBA_CPU_NAME": "generic"}]
    if llvmlite.binding.get_host_cpu_features().get("avx512f"):
        targets.append({"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""})
    processes = [start(Path(every_kernel.__file__), **target) for target in targets]
    native = every_kernel.digests()
    assert len(native) > 100
    for process in processes:
        assert output(process) == native
