# From an experiment file to results/NAME/runs.csv.


rule download_instance:
    output:
        "downloads/{sha256,[0-9a-f]{64}}/{file,[^/]+}",
    log:
        "logs/download/{sha256}/{file}.log",
    localrule: True
    params:
        python=PYTHON,
        url=lambda _, output: PROJECT.urls[output[0]],
        copies=lambda _: PROJECT.config.instances,
    shell:
        "{params.python:q} -P -m herdlab.experiments.jobs.download"
        " {params.url:q} {output:q} {params.copies:q} 2> {log:q}"


# A job adds its runs to results/.store. They are not its outputs, which Snakemake would delete
# after a failure.
rule run_block:
    input:
        ancient(lambda wildcards: PROJECT.job(wildcards.job)["cells"][0]["downloads"]),
    output:
        touch(f"{JOBS}/{{job}}.done"),
    log:
        "logs/run/{job}.log",
    threads: lambda wildcards: PROJECT.job(wildcards.job)["cells"][0]["workers"]
    resources:
        mem_mb=lambda wildcards, attempt: PROJECT.megabytes(wildcards.job, attempt),
        runtime=lambda wildcards, attempt: PROJECT.minutes(wildcards.job, attempt),
    params:
        python=PYTHON,
        instructions=f"{JOBS}/{{job}}.json",
        label=lambda wildcards: PROJECT.describe(wildcards.job),
    message:
        "{params.label}"
    shell:
        "PYTHONHASHSEED=0 {params.python:q} -P -m herdlab.experiments.jobs.supervisor"
        " {params.instructions:q} {threads} < /dev/null >> {log:q} 2>&1"


rule collect:
    input:
        lambda wildcards: inputs_of(checked(PROJECT.collecting, wildcards.experiment, invocation())),
    output:
        runs=update("results/{experiment}/runs.csv"),
        provenance=update("results/{experiment}/provenance.json"),
        details=update("results/{experiment}/details.npz"),
    log:
        "logs/collect/{experiment}.log",
    localrule: True
    params:
        python=PYTHON,
        order=lambda wildcards: PROJECT.order_file(wildcards.experiment),
    message:
        "Collecting the runs of {wildcards.experiment}"
    shell:
        "{params.python:q} -P -m herdlab.experiments.storage.collect"
        " {params.order:q} {output.runs:q} 2> {log:q}"
