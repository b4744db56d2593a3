"""The steps of workflow/rules/report.smk. Each imports only what it needs."""

import argparse
import shutil
from contextlib import AbstractContextManager
from pathlib import Path

from herdlab.analysis.pages import site
from herdlab.analysis.steps import EXPORTS, PAGE_FILES
from herdlab.experiments.tracking import receipts
from herdlab.experiments.tracking.dependencies import Present


def export(folder: Path, state: str, sources: Path) -> None:
    from herdlab.analysis.exports import iohprofiler, tables
    from herdlab.analysis.reproduction import published
    from herdlab.experiments.storage.results import load

    with _observed("export", folder, state, EXPORTS):
        results = load(folder)
        tables.write(results, published.publication_of(results.name, sources), folder)
        shutil.rmtree(folder / "iohprofiler", ignore_errors=True)
        iohprofiler.write(results, folder / "iohprofiler")


def render(
    folder: Path, state: str, sources: Path, notebooks: list[Path], available: list[str]
) -> None:
    from herdlab.analysis.pages import notebooks as pages

    with _observed("render", folder, state, PAGE_FILES):
        body, summary = pages.render(notebooks, folder, sources, available)
        site.add(folder, body, summary)
    site.link_one(folder)  # unobserved, as it reads the other pages


def _observed(
    step: str, folder: Path, state: str, outputs: list[str]
) -> AbstractContextManager[None]:
    receipt = receipts.path(step, folder.name)
    return receipts.observed(receipt, state, [folder / name for name in outputs], Present.in_job())


if __name__ == "__main__":
    steps = {"export": export, "render": render}
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("step", choices=steps)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sources", type=Path, help="the folder of published tables")
    parser.add_argument("--notebooks", type=Path, nargs="+")
    parser.add_argument("--available", nargs="*", help="the experiments that cells may need")
    parser.add_argument("--state", help="a checksum of the code and the settings of this step")
    options = vars(parser.parse_args())
    steps[options.pop("step")](**options)  # type: ignore[operator]
