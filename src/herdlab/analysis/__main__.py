"""The steps of workflow/rules/report.smk. Each imports only what it needs."""

import argparse
from pathlib import Path


def export(folder: Path, sources: Path) -> None:
    from herdlab.analysis import iohprofiler, published, tables
    from herdlab.experiments.storage.results import load

    results = load(folder)
    tables.write(results, published.source_of(results.name, sources), folder)
    iohprofiler.write(results, folder / "iohprofiler")


def herding(folder: Path) -> None:
    from herdlab.analysis import herding_law
    from herdlab.experiments.storage.output import write_csv

    write_csv(herding_law.measure(), folder / "herding.csv")


def render(
    folder: Path, sources: Path, notebooks: list[Path], available: list[str], state: str = ""
) -> None:
    from herdlab.analysis.pages import notebooks as pages

    pages.render(notebooks, folder, sources, available, state)


if __name__ == "__main__":
    steps = {"export": export, "herding": herding, "render": render}
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("step", choices=steps)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sources", type=Path, help="the folder of published tables")
    parser.add_argument("--notebooks", type=Path, nargs="+")
    parser.add_argument("--available", nargs="*", help="the experiments that cells may need")
    parser.add_argument("--state", help="a checksum of all that the page is made from")
    options = vars(parser.parse_args())
    steps[options.pop("step")](**options)  # type: ignore[operator]
