"""An undisturbed workflow gives the runs of `herdlab.optimize`, however its jobs are arranged."""

import json
import shutil
import subprocess
import sys

import numpy as np

import herdlab


def test_every_row_is_what_optimize_gives(finished):
    results = finished.results()
    algorithms = {"(1+1) EA": {}, "h± 50% {x}": {"population": 8}}
    problems = {
        "a/b": herdlab.problem("jump", n=20, gap=3),
        "=x": herdlab.problem("labs", n=24),
        "<b>": herdlab.problem("rastrigin", n=4),
    }
    keys = [(a, p, seed) for a in algorithms for p in problems for seed in range(3)]
    traces = results.traces.groupby(["algorithm", "problem", "seed"])
    for (a, p, seed), row in zip(keys, results.runs.itertuples(index=False), strict=True):
        run = herdlab.optimize(problems[p], "ga", budget=600, seed=seed, **algorithms[a])
        assert row[:7] == (a, p, "", seed, run.value, run.evaluations, run.generations)
        solution = json.loads(row.solution) if p == "<b>" else list(map(int, row.solution))
        assert solution == run.x.tolist()
        assert np.array_equal(traces.get_group((a, p, seed))[["evaluation", "value"]], run.trace)
    assert b",'=x," in finished.runs()


def test_provenance_says_what_made_the_runs(finished):
    provenance = json.loads((finished / "results/tiny/provenance.json").read_bytes())
    [machine] = provenance["machines"]
    assert (provenance["format"], machine["numpy"]) == (2, np.__version__)
    assert machine["cpu"] and machine["system"]
    assert provenance["algorithms"]["h± 50% {x}"]["parameters"]["population"] == 8
    jump = provenance["problems"]["a/b"]
    assert (jump["n"], jump["maximize"], jump["optimum"], jump["budget"]) == (20, True, 20, 600)
    assert len({cell["sources"] for cell in provenance["cells"]}) == 3


def test_cores_block_size_and_job_order_change_no_bit(workspace, finished):
    output = workspace.snakemake("--config", "block_size=1", "--scheduler-subsample=3", cores=1)
    assert output.count("(Rule: run_block)") == 18
    assert workspace.runs() == finished.runs()


def test_another_directory_uses_the_experiments_beside_the_snakefile(workspace, finished):
    shutil.copytree(finished / "results/.store", workspace / "out/results/.store")
    workspace.snakemake("--directory", "out")
    assert (workspace / "out/results/tiny/runs.csv").read_bytes() == finished.runs()
    assert not (workspace / "results/tiny").exists()


def test_the_default_target_then_reference_and_verify(workspace, finished):
    shutil.copytree(finished / "results/.store", workspace / "results/.store")
    workspace.snakemake(target="all")
    assert (workspace / "results/report/index.html").exists()
    assert "Nothing to be done" in workspace.snakemake(target="all")

    assert "no reference" in workspace.snakemake(target="verify", fails=True)
    workspace.snakemake(target="reference")
    workspace.snakemake(target="verify")
    workspace.experiment(workspace.text.replace("n: 24", "n: 25"))
    output = workspace.snakemake(target="verify", fails=True)
    assert "tiny: (1+1) EA, '=x: " in output
    assert "tiny: (1+1) EA, a/b" not in output


def test_a_worker_imports_no_heavy_library():
    code = "import sys, herdlab.experiments.jobs.supervisor; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy.stats", "matplotlib", "snakemake", "ruamel"} & set(modules)
