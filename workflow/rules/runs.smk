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
        ancient(lambda wildcards: ROSTER.cells(wildcards.job)[0]["downloads"]),
    output:
        touch(f"{JOBS}/{{job}}.done"),
    log:
        "logs/run/{job}.log",
    # The longest start first. Later rules have lower priorities, so they fill the gaps at the end.
    priority: lambda wildcards: 10 + round(ROSTER.seconds(wildcards.job))
    threads: lambda wildcards: ROSTER.cells(wildcards.job)[0]["workers"]
    resources:
        mem_mb=lambda wildcards, attempt: ROSTER.megabytes(wildcards.job, attempt),
        runtime=lambda wildcards, attempt: ROSTER.minutes(wildcards.job, attempt),
    params:
        python=PYTHON,
        instructions=lambda wildcards: ROSTER.file(wildcards.job),
        label=lambda wildcards: ROSTER.describe(wildcards.job),
    message:
        "{params.label}"
    shell:
        "PYTHONHASHSEED=0 {params.python:q} -P -m herdlab.experiments.jobs"
        " {params.instructions:q} {threads} < /dev/null >> {log:q} 2>&1"


rule collect:
    input:
        unpack(collect_inputs),
    output:
        [update(f"results/{{experiment}}/{file}") for file in RESULT_FILES],
    log:
        "logs/collect/{experiment}.log",
    priority: 3
    localrule: True
    params:
        python=PYTHON,
    message:
        "Collecting the runs of {wildcards.experiment}"
    shell:
        "{params.python:q} -P -m herdlab.experiments.storage.collect {input.instructions:q} 2> {log:q}"
