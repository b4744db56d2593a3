import subprocess

import pytest


@pytest.fixture(scope="session")
def snakemake(warm_python):
    def snakemake(project, *arguments):
        command = [warm_python, "-m", "snakemake", *arguments, "--cores=1"]
        done = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return snakemake
