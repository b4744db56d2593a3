"""From stored runs to tables, exports and pages. Nothing here optimises."""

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
REFERENCE_FIGURES = ["results/table1/published.png", "results/report/divergence.png"] * (
    "table1" in DEFAULT_EXPERIMENTS and "divergence" in EXPERIMENTS
)


report: "../report/workflow.rst"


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


wildcard_constraints:
    page="|".join(map(re.escape, ["report", *EXPERIMENTS])),


rule export_tables:
    input:
        export_stamp,
        rules.collect.output,
    output:
        report(
            "results/{experiment}/table.csv",
            caption="../report/table.rst",
            category="{experiment}",
            labels={"item": "summary table"},
        ),
        "results/{experiment}/table.md",
        "results/{experiment}/table.tex",
        directory("results/{experiment}/iohprofiler"),
    log:
        "logs/export/{experiment}.log",
    localrule: True
    conda:
        CONDA_ENV
    params:
        python=PYTHON,
        sources=SOURCES,
    message:
        "Writing the tables of {wildcards.experiment}"
    shell:
        "{params.python:q} -P -m herdlab.analysis export results/{wildcards.experiment:q}"
        " --sources {params.sources:q} 2> {log:q}"


rule measure_herding:
    input:
        herding_stamp,
    output:
        "results/report/herding.csv",
    log:
        "logs/herding.log",
    conda:
        CONDA_ENV
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        python=PYTHON,
    message:
        "Herding towards fixed targets"
    shell:
        "{params.python:q} -P -m herdlab.analysis herding results/report 2> {log:q}"


rule render_page:
    input:
        page_inputs,
    output:
        "results/{page}/index.html",
        "results/{page}/page.json",
        "results/{page}/notebook.ipynb",
        directory("results/{page}/statistics"),
        report(
            directory("results/{page}/figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{page}",
            labels={"item": "{figure}"},
        ),
    log:
        "logs/page/{page}.log",
    localrule: True
    conda:
        CONDA_ENV
    params:
        python=PYTHON,
        sources=SOURCES,
        notebooks=lambda wildcards: notebooks(wildcards.page),
        available=lambda wildcards: companions(wildcards.page),
    message:
        "Rendering results/{wildcards.page}/index.html"
    shell:
        "{params.python:q} -P -m herdlab.analysis render results/{wildcards.page:q}"
        " --sources {params.sources:q} --notebooks {params.notebooks:q}"
        " --available {params.available:q} 2> {log:q}"


# Snakemake cannot ask for one file of a directory that is yet to be made.
rule pick_figure:
    input:
        "results/{page}/page.json",
    output:
        r"results/{page}/{figure,\w+}.png",
    log:
        "logs/figure/{page}/{figure}.log",
    localrule: True
    conda:
        CONDA_ENV
    shell:
        "cp results/{wildcards.page:q}/figures/{wildcards.figure}.png {output:q} 2> {log:q}"


onsuccess:
    from herdlab.analysis.pages.site import link

    link(Path("results"), EXPERIMENTS)
