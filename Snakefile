# `snakemake --cores N` regenerates the default tables and the report.
# Other targets: the name of any file in config/experiments, report, verify, reference, prune.


include: "workflow/rules/common.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/upkeep.smk"


rule all:
    default_target: True
    input:
        expand(rules.collect.output, experiment=DEFAULT_EXPERIMENTS),
        STEPS.default_outputs(),


rule report:
    input:
        STEPS.default_outputs(),


for name in EXPERIMENTS:

    rule:
        name:
            target_name(name)
        input:
            expand(rules.collect.output, experiment=name),
            STEPS.outputs(name),
