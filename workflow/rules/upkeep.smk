# The committed reference tables, and the store's disk space.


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
        ["results/table1/published.png", "results/report/herding.png"]
        * ("table1" in DEFAULT_EXPERIMENTS),
    log:
        "logs/reference.log",
    localrule: True
    params:
        python=PYTHON,
    shell:
        "{params.python:q} -P -m herdlab.experiments.storage.reference --refresh {input:q} 2> {log:q}"


rule prune:
    log:
        "logs/prune.log",
    localrule: True
    params:
        python=PYTHON,
        experiments=shipped("config/experiments"),
    shell:
        "{params.python:q} -P -m herdlab.experiments.storage.prune {params.experiments:q} 2>&1 | tee {log:q}"
