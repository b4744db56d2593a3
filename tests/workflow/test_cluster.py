import os
import re

# Stands in for the scheduler: it notes each request, fails the first job, and runs the others.
QSUB = """
#!/bin/sh
for script; do :; done
echo "$@" >> requests
if mkdir failed-once 2> /dev/null; then
    sed -i.original 's/-m snakemake/-m snakemake --no-such-option/' "$script"
fi
sh "$script" > /dev/null 2>&1
echo $$
"""


def test_the_generic_profile_gives_the_same_runs_and_asks_more_on_a_retry(workspace, finished):
    workspace.write("bin/qsub", QSUB)
    (workspace / "bin/qsub").chmod(0o755)
    workspace.env["PATH"] = f"{workspace / 'bin'}{os.pathsep}{workspace.env['PATH']}"
    workspace.snakemake("--profile=profiles/cluster", "--seconds-between-status-checks=1")
    assert workspace.runs() == finished.runs()

    requests = (workspace / "requests").read_text()
    assert requests.count("run_block") == len(requests.splitlines()) == 6 + 1
    asked = [tuple(map(int, pair)) for pair in re.findall(r"mem=(\d+)mb.*?=(\d+)", requests)]
    (memory, seconds), (more_memory, more_seconds) = asked[0], asked[-1]
    assert more_memory >= 1.9 * memory
    assert more_seconds >= 3 * seconds
