"""The jobs of workflow/rules/report.smk: python -m herdlab.analysis export|render INSTRUCTIONS

`steps.py` writes the instructions. Each job imports only the libraries that it needs.
"""

import gc
import json
import shutil
import sys
from pathlib import Path

from herdlab.analysis.steps import EXPORTS, PAGE_FILES
from herdlab.experiments.storage.layout import RESULTS
from herdlab.experiments.tracking import receipts


def export(name: str, state: str, publications: str) -> None:
    from herdlab.analysis.exports import iohprofiler, tables
    from herdlab.analysis.reproduction import published
    from herdlab.experiments.storage.results import load

    folder = RESULTS / name
    with receipts.observed("export", name, state, EXPORTS):
        results = load(folder)
        tables.write(results, published.publication_of(results.name, Path(publications)), folder)
        shutil.rmtree(folder / "iohprofiler", ignore_errors=True)
        iohprofiler.write(results, folder / "iohprofiler")


def render(
    name: str, state: str, publications: str, notebooks: list[str], available: list[str]
) -> None:
    from herdlab.analysis.pages import site
    from herdlab.analysis.pages.notebooks import render as run_notebooks

    folder = RESULTS / name
    with receipts.observed("render", name, state, PAGE_FILES):
        body, summary = run_notebooks(
            list(map(Path, notebooks)), folder, Path(publications), available
        )
        site.save_content(folder, body, summary)


if __name__ == "__main__":
    job = export if sys.argv[1] == "export" else render
    gc.set_threshold(50_000)  # imports make many objects, and hardly any garbage
    job(**json.loads(Path(sys.argv[2]).read_bytes()))
    gc.freeze()  # which spares a last collection on exit
