"""What the exports and the pages are made from, and whether they are up to date."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from herdlab.analysis.pages import site
from herdlab.core.checksums import files_checksum, value_checksum
from herdlab.core.sources import with_imports
from herdlab.experiments.jobs.project import Project, Step
from herdlab.experiments.tracking import receipts

ANALYSIS = Path(__file__).parent
RESULTS = Path("results")
RESULT_FILES = ["runs.csv", "provenance.json", "details.npz"]
TABLE_FILES = ["table.csv", "table.md", "table.tex", "table_float.tex"]
EXPORTS = [*TABLE_FILES, "iohprofiler"]
PAGE_FILES = ["index.html", "page.json", "notebook.ipynb", "statistics", "figures"]
# What the report runs besides each published table, and what it shows once it has been run.
REPORTED = {
    "table1": ["reading_recursion", "reading_masks", "reading_coding", "herding_law", "divergence"],
    "ga_pso": ["reading_swarm"],
}
ON_REQUEST = MAXSAT, INSTANCES = "maxsat2013", "other_instances"


class Steps:
    def __init__(self, project: Project, shipped: Callable[[str], str]) -> None:
        """`shipped` finds a file in the working directory, or else beside the Snakefile."""
        self.project, self.shipped = project, shipped
        self.sources = Path(shipped("config/published"))
        self.default_pages = [site.REPORT, *project.defaults]

    def companions(self, page: str) -> list[str]:
        """The other experiments that a page draws on, where their files exist."""
        wanted = {
            site.REPORT: [name for table in self._tables() for name in [table, *REPORTED[table]]],
            "ga_pso": ["pso_settings", "pso_flight"],
            "masked": ["table1"],
            "bbob": ["lecture_on_reals"],
        }
        return [name for name in wanted.get(page, []) if name in self.project.files]

    def available(self, page: str) -> list[str]:
        """The companions, and for the report what has been run on request and is up to date."""
        found = self.companions(page)
        for name in ON_REQUEST if page == site.REPORT and "table1" in found else ():
            with suppress(Exception):  # its file may be gone, or broken in any way
                if (RESULTS / name / "runs.csv").exists() and self.project.is_collected(name):
                    found.append(name)
        return found

    def notebooks(self, page: str) -> list[str]:
        """A page's own notebook, if it has one; for an experiment, then the general one."""
        names = [page] if page == site.REPORT else dict.fromkeys([page, "experiment"])
        own, *general = (self.shipped(f"notebooks/{name}.ipynb") for name in names)
        return general if general and not Path(own).exists() else [own, *general]

    def outputs(self, experiment: str) -> list[str]:
        return [f"results/{experiment}/{file}" for file in [*TABLE_FILES, "index.html"]]

    def default_outputs(self) -> list[str]:
        files = [file for name in self.project.defaults for file in self.outputs(name)]
        return ["results/report/index.html", *files]

    def exporting(self, name: str) -> Step:
        is_current = self._is_current("export", name, self.export_state)
        return Step(f"results/{name}/table.csv", _results_of([name]), is_current)

    def rendering(self, page: str) -> Step:
        inputs = _results_of(self._drawn_on(page))
        is_current = self._is_current("render", page, self.page_state(page))
        return Step(f"results/{page}/page.json", inputs, is_current)

    @cached_property
    def export_state(self) -> str:
        code = with_imports(
            *(ANALYSIS / f"exports/{name}.py" for name in ("tables", "iohprofiler"))
        )
        return files_checksum([ANALYSIS / "__main__.py", *code, *self._published()])

    def page_state(self, page: str) -> str:
        notebooks = files_checksum(map(Path, self.notebooks(page)))
        return value_checksum([self._page_code, notebooks, self.available(page)])

    def marks_are_current(self) -> bool:
        """Whether the pages say rightly which of them the default target leaves out of date."""
        others = [page for page in self._pages() if page not in self.default_pages]
        marked = set(site.marked(RESULTS)).intersection(others)
        return marked == {page for page in others if self._is_outdated(page)}

    def link_pages(self) -> None:
        pages = self._pages()
        site.link(RESULTS, pages, [page for page in pages if self._is_outdated(page)])

    def _tables(self) -> list[str]:
        return [name for name in REPORTED if name in self.project.defaults]

    def _pages(self) -> list[str]:
        names = [site.REPORT, *self.project.files]
        return [name for name in names if (RESULTS / name / "page.json").exists()]

    def _is_outdated(self, page: str) -> bool:
        with suppress(Exception):  # its file may be broken in any way
            runs_are_current = all(map(self.project.is_collected, self._drawn_on(page)))
            return not (runs_are_current and self.rendering(page).is_current)
        return True

    def _is_current(self, step: str, name: str, state: str) -> bool:
        return receipts.is_current(receipts.path(step, name), state, self.project.present)

    def _drawn_on(self, page: str) -> list[str]:
        return self.companions(page) + [page] * (page != site.REPORT)

    def _published(self) -> list[Path]:
        return [*self.sources.glob("*.csv"), *self.sources.glob("*.yaml")]

    @cached_property
    def _page_code(self) -> str:
        code = [*ANALYSIS.rglob("*.py"), *ANALYSIS.glob("pages/templates/*")]
        return files_checksum([*code, *self._published()])


def _results_of(experiments: list[str]) -> list[str]:
    return [f"results/{name}/{file}" for name in experiments for file in RESULT_FILES]
