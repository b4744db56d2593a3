# Any key can also be set for one command: snakemake --config block_size=1

# The experiments of config/experiments that `verify` and a plain `snakemake` cover.
experiments: [table1, ga_pso]

# The most seeds of a cell that one job runs. It never changes a result.
block_size: 50

# A file under this folder that has the right sha256 serves instead of a download.
instances: instances
