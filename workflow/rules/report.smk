# From stored runs to tables, exports and pages. Nothing here optimises.


report: "../report/workflow.rst"


wildcard_constraints:
    page="|".join(map(re.escape, ["report", *EXPERIMENTS])),


rule export_tables:
    input:
        unpack(lambda wildcards: inputs_of(STEPS.exporting(wildcards.experiment))),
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
    message:
        "Writing the tables of {wildcards.experiment}"
    shell:
        "{params.python:q} -P -m herdlab.analysis export {input.instructions:q} 2> {log:q}"


rule render_page:
    input:
        unpack(lambda wildcards: inputs_of(STEPS.rendering(wildcards.page))),
    output:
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
    priority: lambda wildcards: 2 if wildcards.page == "report" else 1  # the longest first
    localrule: True
    params:
        python=PYTHON,
    message:
        "Rendering results/{wildcards.page}/index.html"
    shell:
        "{params.python:q} -P -m herdlab.analysis render {input.instructions:q} 2> {log:q}"


# A page's links and marks depend on the other pages, so this brings theirs up to date as well.
rule assemble_site:
    input:
        unpack(lambda wildcards: inputs_of(STEPS.assembling(wildcards.page))),
    output:
        update("results/{page}/index.html"),
    log:
        "logs/site/{page}.log",
    priority: 3
    localrule: True
    message:
        "Linking results/{wildcards.page}/index.html with the other pages"
    run:
        STEPS.assemble(wildcards.page, log[0])


# Snakemake cannot ask for one file of a directory that is yet to be made.
rule pick_figure:
    input:
        "results/{page}/index.html",
    output:
        r"results/{page}/{figure,\w+}.png",
    log:
        "logs/figure/{page}/{figure}.log",
    localrule: True
    shell:
        "cp results/{wildcards.page:q}/figures/{wildcards.figure}.png {output:q} 2> {log:q}"
