# Any key can also be set for one run: snakemake --config block_size=1

# What the default target and `verify` cover, from config/experiments.
experiments: [table1, ga_pso]

# The most seeds of a cell that one job runs. It never changes a result.
block_size: 50

# A file under this folder that has the right sha256 serves instead of a download.
instances: instances
