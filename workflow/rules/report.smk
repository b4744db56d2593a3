# From stored runs to tables, exports and pages. Nothing here optimises.


include: "report_files.smk"


report: "../report/workflow.rst"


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
        state=lambda wildcards: page_state(wildcards.page),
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
    conda:
        CONDA_ENV
    shell:
        "cp results/{wildcards.page:q}/figures/{wildcards.figure}.png {output:q} 2> {log:q}"


onsuccess:
    link_pages()
