# snakemake --profile profiles/slurm
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
slurm-init-seconds-before-status-checks: 10 # most jobs are short
# slurm-status-command: squeue # on a Slurm without an accounting database

# Each retry asks for twice the memory and four times the run time.
retries: 2

# For the rules that have no estimate of their own.
default-resources:
  mem_mb: 2000 * attempt
  runtime: 30 * attempt
  # slurm_account: my_account
  # slurm_partition: my_partition
