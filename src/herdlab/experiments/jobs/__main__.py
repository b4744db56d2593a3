"""A job that makes runs: python -m herdlab.experiments.jobs INSTRUCTIONS THREADS"""

import faulthandler
import gc
import sys
from pathlib import Path

if __name__ == "__main__":
    faulthandler.enable()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    # The arguments are taken away, as a user's file may parse them when it is imported.
    threads, job_file = int(sys.argv.pop()), Path(sys.argv.pop())

    gc.disable()  # imports make many objects, and hardly any garbage
    from herdlab.experiments.jobs import supervisor

    gc.freeze()
    gc.enable()
    supervisor.exit_at_once(0 if supervisor.work(job_file, threads) else 1)
