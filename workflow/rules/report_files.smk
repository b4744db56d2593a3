# The files that the rules of report.smk read and write.

from herdlab.core.sources import PACKAGE, with_imports

ANALYSIS = PACKAGE / "analysis"
RULES = Path(workflow.basedir, "workflow/rules/report.smk")
SOURCES = Path(shipped("config/published"))
RESULT_FILES = ["runs.csv", "provenance.json", "details.npz"]
TABLE_FILES = ["table.csv", "table.md", "table.tex"]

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
    return ["results/report/index.html", *flatten(map(experiment_outputs, DEFAULT_EXPERIMENTS))]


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


def page_inputs(wildcards):
    page = wildcards.page
    code = [*ANALYSIS.rglob("*.py"), *ANALYSIS.glob("pages/templates/*")]
    files = [RULES, *code, *notebooks(page), *published_files()]
    experiments = companions(page) + [page] * (page != "report")
    inputs = [f"results/{name}/{file}" for name in experiments for file in RESULT_FILES]
    if page == "report" and "table1" in experiments:
        inputs += rules.measure_herding.output
    return [stamp(f"page-{page}", files, experiments), *inputs]


def herding_stamp(_):
    files = ANALYSIS / "herding_law.py", PACKAGE / "algorithms/parts/herding.py"
    return stamp("herding", with_imports(*files))
