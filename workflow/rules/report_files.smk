# The files that the rules of report.smk read and write.

from herdlab.analysis.pages import site
from herdlab.core.checksums import value_checksum
from herdlab.core.sources import PACKAGE, with_imports

ANALYSIS = PACKAGE / "analysis"
RULES = Path(workflow.basedir, "workflow/rules/report.smk")
SOURCES = Path(shipped("config/published"))
RESULT_FILES = ["runs.csv", "provenance.json", "details.npz"]
TABLE_FILES = ["table.csv", "table.md", "table.tex"]
DEFAULT_PAGES = ["report", *DEFAULT_EXPERIMENTS]

# The other experiments that a page draws on, where their files exist.
COMPANIONS = {
    "report": [name for name in ("table1", "ga_pso") if name in DEFAULT_EXPERIMENTS]
    + ["divergence"] * ("table1" in DEFAULT_EXPERIMENTS),
    "ga_pso": ["pso_settings", "pso_flight"],
    "masked": ["table1"],
}
TABLE1_FIGURES = ["results/table1/published.png", "results/report/herding.png"]
REFERENCE_FIGURES = TABLE1_FIGURES if "table1" in DEFAULT_EXPERIMENTS else []


def experiment_outputs(name):
    return [f"results/{name}/{file}" for file in [*TABLE_FILES, "index.html"]]


def report_outputs():
    files = ["results/report/index.html", *flatten(map(experiment_outputs, DEFAULT_EXPERIMENTS))]
    return [*files, marks_stamp(site.outdated(Path("results"), page_state, besides=DEFAULT_PAGES))]


def marks_stamp(outdated):
    """When another page falls out of date, this gives a job to do, after which it is marked."""
    return stamp("outdated-pages", [], [name for name in outdated if name not in DEFAULT_PAGES])


def link_pages():
    outdated = site.outdated(Path("results"), page_state)
    site.link(Path("results"), EXPERIMENTS, outdated)
    # Any target may change the marks, and the stamp of other marks would then hide their return.
    current = Path(marks_stamp(outdated))
    for other in set(current.parent.glob("*")) - {current}:
        other.unlink()


def companions(page):
    return [name for name in COMPANIONS.get(page, []) if name in EXPERIMENTS]


def notebooks(page):
    """A page's own notebook, if it has one; for an experiment, then the general one."""
    names = [page] if page == "report" else dict.fromkeys([page, "experiment"])
    own, *general = (shipped(f"notebooks/{name}.ipynb") for name in names)
    return general if general and not Path(own).exists() else [own, *general]


def published_files():
    return [*SOURCES.glob("*.csv"), *SOURCES.glob("*.yaml")]


def export_stamp(_):
    code = with_imports(*(ANALYSIS / f"{name}.py" for name in ("tables", "iohprofiler")))
    return stamp("exports", [RULES, ANALYSIS / "__main__.py", *code, *published_files()])


def drawn_on(page):
    return companions(page) + [page] * (page != "report")


def page_stamp(page):
    code = [*ANALYSIS.rglob("*.py"), *ANALYSIS.glob("pages/templates/*")]
    files = [RULES, *code, *notebooks(page), *published_files()]
    return stamp(f"page-{page}", files, drawn_on(page))


def page_state(page):
    return value_checksum([page_stamp(page), *map(PROJECT.runs_stamp, drawn_on(page))])


def page_inputs(wildcards):
    page, experiments = wildcards.page, drawn_on(wildcards.page)
    inputs = [f"results/{name}/{file}" for name in experiments for file in RESULT_FILES]
    if page == "report" and "table1" in experiments:
        inputs += rules.measure_herding.output
    return [page_stamp(page), *inputs]


def herding_stamp(_):
    files = ANALYSIS / "herding_law.py", PACKAGE / "algorithms/parts/herding.py"
    return stamp("herding", with_imports(*files))
