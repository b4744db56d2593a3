# snakemake --profile profiles/cluster
# The commands are those of PBS Pro and OpenPBS; docs/cluster.md has other schedulers'.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -j oe -o logs/ -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
  -l walltime=$(({resources.runtime} * 60))
cluster-generic-cancel-cmd: qdel
jobs: 100
local-cores: 2
latency-wait: 60

# Each retry asks for twice the memory and four times the run time.
retries: 2

# For the rules that have no estimate of their own.
default-resources:
  mem_mb: 2000 * attempt
  runtime: 30 * attempt
