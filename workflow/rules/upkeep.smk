# The committed reference tables, and the store's disk space.

PUBLISHED = [name for name in PUBLISHED_TABLES if name in DEFAULT_EXPERIMENTS]


rule verify:
    input:
        expand("results/{name}/{file}", name=DEFAULT_EXPERIMENTS, file=["runs.csv", "table.csv"]),
    log:
        "logs/verify.log",
    localrule: True
    params:
        python=PYTHON,
        reference=shipped("results/reference"),
        names=DEFAULT_EXPERIMENTS,
    shell:
        "{params.python:q} -P -m herdlab.experiments.storage.reference"
        " --against {params.reference:q} --verify {params.names:q} 2>&1 | tee {log:q}"


rule reference:
    input:
        rules.verify.input,
        expand("results/{name}/table.md", name=DEFAULT_EXPERIMENTS),
        expand("results/{name}/published.png", name=PUBLISHED),
        ["results/report/herding.png"] * ("table1" in PUBLISHED),
    log:
        "logs/reference.log",
    localrule: True
    params:
        python=PYTHON,
        # These come with the figures, as part of the pages.
        verdicts=expand("results/{name}/statistics/published.csv", name=PUBLISHED),
    shell:
        "{params.python:q} -P -m herdlab.experiments.storage.reference"
        " --refresh {input:q} {params.verdicts:q} 2> {log:q}"


rule prune:
    log:
        "logs/prune.log",
    localrule: True
    params:
        python=PYTHON,
        experiments=shipped("config/experiments"),
    shell:
        "{params.python:q} -P -m herdlab.experiments.storage.prune {params.experiments:q} 2>&1 | tee {log:q}"
