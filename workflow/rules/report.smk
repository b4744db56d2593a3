# From stored runs to tables, exports and pages. Nothing here optimises.


report: "../report/workflow.rst"


wildcard_constraints:
    page="|".join(map(re.escape, ["report", *EXPERIMENTS])),


rule export_tables:
    input:
        lambda wildcards: inputs_of(STEPS.exporting(wildcards.experiment)),
    output:
        report(
            update("results/{experiment}/table.csv"),
            caption="../report/table.rst",
            category="{experiment}",
            labels={"item": "summary table"},
        ),
        [update(f"results/{{experiment}}/{file}") for file in TABLE_FILES[1:]],
        update(directory("results/{experiment}/iohprofiler")),
    log:
        "logs/export/{experiment}.log",
    localrule: True
    params:
        python=PYTHON,
        sources=STEPS.sources,
        state=lambda _: STEPS.export_state,
    message:
        "Writing the tables of {wildcards.experiment}"
    shell:
        "{params.python:q} -P -m herdlab.analysis export results/{wildcards.experiment:q}"
        " --sources {params.sources:q} --state {params.state} 2> {log:q}"


rule render_page:
    input:
        lambda wildcards: inputs_of(STEPS.rendering(wildcards.page)),
    output:
        update("results/{page}/index.html"),
        update("results/{page}/page.json"),
        update("results/{page}/notebook.ipynb"),
        update(directory("results/{page}/statistics")),
        report(
            update(directory("results/{page}/figures")),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{page}",
            labels={"item": "{figure}"},
        ),
    log:
        "logs/page/{page}.log",
    localrule: True
    params:
        python=PYTHON,
        sources=STEPS.sources,
        notebooks=lambda wildcards: STEPS.notebooks(wildcards.page),
        available=lambda wildcards: STEPS.available(wildcards.page),
        state=lambda wildcards: STEPS.page_state(wildcards.page),
    message:
        "Rendering results/{wildcards.page}/index.html"
    shell:
        "{params.python:q} -P -m herdlab.analysis render results/{wildcards.page:q}"
        " --sources {params.sources:q} --notebooks {params.notebooks:q}"
        " --available {params.available:q} --state {params.state} 2> {log:q}"


# Snakemake cannot ask for one file of a directory that is yet to be made.
rule pick_figure:
    input:
        "results/{page}/page.json",
    output:
        r"results/{page}/{figure,\w+}.png",
    log:
        "logs/figure/{page}/{figure}.log",
    localrule: True
    shell:
        "cp results/{wildcards.page:q}/figures/{wildcards.figure}.png {output:q} 2> {log:q}"


rule mark_outdated_pages:
    output:
        touch(f"{JOBS}/{{invocation}}/marks"),
    log:
        "logs/run/{invocation}/marks.log",
    localrule: True
