# From an experiment file to results/NAME/runs.csv.


rule download_instance:
    output:
        "downloads/{sha256,[0-9a-f]{64}}/{file,[^/]+}",
    log:
        "logs/download/{sha256}/{file}.log",
    localrule: True
    conda:
        CONDA_ENV
    params:
        python=PYTHON,
        url=lambda _, output: PROJECT.urls[output[0]],
        copies=lambda _: PROJECT.config.instances,
    shell:
        "{params.python:q} -P -m herdlab.experiments.jobs.download"
        " {params.url:q} {output:q} {params.copies:q} 2> {log:q}"


# The key in the path stands for all that decides the runs, so a block is never out of date.
rule run_block:
    input:
        ancient(lambda wildcards: PROJECT.job(wildcards.key)["downloads"]),
    output:
        r"results/.store/{key,[0-9a-f]+}/{first,\d+}-{last,\d+}.npz",
    log:
        "logs/run/{key}/{first}-{last}.log",
    conda:
        CONDA_ENV
    resources:
        mem_mb=lambda wildcards, attempt: PROJECT.megabytes(wildcards.key, attempt),
        runtime=lambda wildcards, attempt: PROJECT.minutes(
            wildcards.key, int(wildcards.last) - int(wildcards.first) + 1, attempt
        ),
    params:
        python=PYTHON,
        job=lambda wildcards: PROJECT.job_file(wildcards.key),
        label=lambda wildcards: PROJECT.job(wildcards.key)["label"],
    message:
        "{params.label}, seeds {wildcards.first} to {wildcards.last}"
    shell:
        "{params.python:q} -P -m herdlab.experiments.jobs.worker"
        " {params.job:q} {wildcards.first} {wildcards.last} > {log:q} 2>&1"


rule collect:
    input:
        unpack(lambda wildcards: checked(PROJECT.inputs, wildcards.experiment)),
    output:
        runs="results/{experiment}/runs.csv",
        provenance="results/{experiment}/provenance.json",
        details="results/{experiment}/details.npz",
    log:
        "logs/collect/{experiment}.log",
    localrule: True
    conda:
        CONDA_ENV
    params:
        python=PYTHON,
        plan=lambda wildcards: PROJECT.plan_file(wildcards.experiment),
    message:
        "Collecting the runs of {wildcards.experiment}"
    shell:
        "{params.python:q} -P -m herdlab.experiments.storage.collect"
        " {params.plan:q} {output.runs:q} 2> {log:q}"


# A stage keeps one stamp, so that going back to an earlier state makes a newer file too.
rule renew_stamp:
    input:
        force_if_missing,
    output:
        "results/.stamps/{stage,[^/]+}/{digest,[0-9a-f]+}",
    log:
        "logs/stamp/{stage}/{digest}.log",
    localrule: True
    conda:
        CONDA_ENV
    message:
        "Noting a change to {wildcards.stage}"
    shell:
        "(rm -f results/.stamps/{wildcards.stage:q}/* && touch {output:q}) 2> {log:q}"
