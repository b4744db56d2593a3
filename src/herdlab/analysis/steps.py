"""What the exports and the pages are made from, and whether they are up to date."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from herdlab.analysis.pages import site
from herdlab.core.checksums import files_checksum, value_checksum
from herdlab.core.sources import with_imports
from herdlab.experiments.jobs.step import Step
from herdlab.experiments.storage.layout import RESULT_FILES, RESULTS, RUNS, SCRATCH, paths
from herdlab.experiments.storage.output import write_text
from herdlab.experiments.tracking import receipts

if TYPE_CHECKING:
    from herdlab.experiments.jobs.project import Project

ANALYSIS = Path(__file__).parent
TABLE_FILES = ["table.csv", "table.md", "table.tex", "table_float.tex"]
EXPORTS = [*TABLE_FILES, "iohprofiler"]
PAGE_FILES = [site.CONTENT, "notebook.ipynb", "statistics", "figures"]
# The experiments that the report runs along with each published table.
REPORTED = {
    "table1": ["reading_recursion", "reading_masks", "reading_coding", "herding_law", "divergence"],
    "ga_pso": ["reading_swarm"],
}
# The report shows these only if the user has run them.
ON_REQUEST = MAXSAT, INSTANCES = "maxsat2013", "other_instances"
# The other experiments that an experiment's own page draws on.
COMPANIONS = {
    "ga_pso": ["pso_settings", "pso_flight"],
    "masked": ["table1"],
    "bbob": ["lecture_on_reals"],
}


class Steps:
    def __init__(self, project: Project, shipped: Callable[[str], str]) -> None:
        """`shipped` finds a file in the working directory, or else beside the Snakefile."""
        self.project, self.shipped = project, shipped
        self.publications = Path(shipped("config/published"))
        self.requested_pages: set[str] = set()

    def outputs(self, experiment: str) -> list[str]:
        return paths(experiment, [*TABLE_FILES, site.INDEX])

    def default_outputs(self) -> list[str]:
        files = [file for name in self.project.defaults for file in self.outputs(name)]
        return [*paths(site.REPORT, [site.INDEX]), *files]

    def exporting(self, name: str) -> Step:
        state = self._exporting_code
        return Step(
            "export",
            name,
            inputs=paths(name, RESULT_FILES),
            outputs=paths(name, EXPORTS),
            instructions={"name": name, "state": state, "publications": str(self.publications)},
            is_current=receipts.is_current("export", name, state, self.project.present),
        )

    def rendering(self, page: str) -> Step:
        notebooks, available = self._notebooks(page), self._available(page)
        state = value_checksum([self._page_code, files_checksum(map(Path, notebooks)), available])
        return Step(
            "render",
            page,
            inputs=[file for name in self._drawn_on(page) for file in paths(name, RESULT_FILES)],
            outputs=paths(page, PAGE_FILES),
            instructions={
                "name": page,
                "state": state,
                "publications": str(self.publications),
                "notebooks": notebooks,
                "available": available,
            },
            is_current=receipts.is_current("render", page, state, self.project.present),
        )

    def assembling(self, page: str) -> Step:
        """It is out of date as soon as the links or marks of any page are wrong."""
        self.requested_pages.add(page)
        inputs, outputs = paths(page, [site.CONTENT]), paths(page, [site.INDEX])
        return Step("assemble", page, inputs, outputs, {}, self._site_is_current)

    def assemble(self, page: str, log: str) -> None:
        """Write the page's index.html and update the others. The log lists what has changed."""
        with FileLock(SCRATCH / "site.lock"):  # or an earlier job could overwrite a later one
            self.project.look_again()
            changed = site.differing(self._site(page))
            for file, text in changed.items():
                write_text(text, file)
        Path(log).write_text("".join(f"{file}\n" for file in changed), encoding="utf-8")

    @cached_property
    def _site_is_current(self) -> bool:
        return not site.differing(self._site())

    def _site(self, new: str = "") -> dict[str, str]:
        """The HTML of the pages that have an index.html, and of the `new` one."""
        names = [site.REPORT, *self.project.files]
        contents = site.contents(
            n for n in names if n == new or (RESULTS / n / site.INDEX).exists()
        )
        return site.as_html(contents, outdated=list(filter(self._is_outdated, contents)))

    def _is_outdated(self, page: str) -> bool:
        with suppress(Exception):  # the experiment's file may be broken in any way
            runs_are_current = all(map(self.project.is_collected, self._drawn_on(page)))
            return not (runs_are_current and self.rendering(page).is_current)
        return True

    def _companions(self, page: str) -> list[str]:
        """The other experiments that a page needs, as far as their files exist."""
        tables = [name for name in REPORTED if name in self.project.defaults]
        reported = [name for table in tables for name in [table, *REPORTED[table]]]
        wanted = reported if page == site.REPORT else COMPANIONS.get(page, [])
        return [name for name in wanted if name in self.project.files]

    def _drawn_on(self, page: str) -> list[str]:
        return self._companions(page) + [page] * (page != site.REPORT)

    def _available(self, page: str) -> list[str]:
        """The companions, and for the report also what was run on request and is up to date."""
        found = self._companions(page)
        for name in ON_REQUEST if page == site.REPORT and "table1" in found else ():
            with suppress(Exception):  # its file may be gone, or broken in any way
                if (RESULTS / name / RUNS).exists() and self.project.is_collected(name):
                    found.append(name)
        return found

    def _notebooks(self, page: str) -> list[str]:
        """A page's own notebook, if it has one, and for an experiment then the general one."""
        names = [page] if page == site.REPORT else dict.fromkeys([page, "experiment"])
        own, *general = (self.shipped(f"notebooks/{name}.ipynb") for name in names)
        return general if general and not Path(own).exists() else [own, *general]

    @cached_property
    def _exporting_code(self) -> str:
        code = with_imports(*ANALYSIS.glob("exports/*.py"))
        return files_checksum([ANALYSIS / "__main__.py", *code, *self._published_files()])

    @cached_property
    def _page_code(self) -> str:
        code = [*ANALYSIS.rglob("*.py"), *ANALYSIS.glob("pages/templates/*")]
        return files_checksum([*code, *self._published_files()])

    def _published_files(self) -> list[Path]:
        return [*self.publications.glob("*.csv"), *self.publications.glob("*.yaml")]
