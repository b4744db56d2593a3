# snakemake --profile profiles/cluster
__use_yte__: true # values that start with ? are Python
__variables__:
  scheduler: pbs # or torque, grid_engine, slurm
  options: "" # more for the submit command, such as -q short -A my_account
  latency: 60 # seconds that a node's files may take to appear here

__definitions__:
  - from shlex import quote
  - from sys import executable
  - from herdlab.experiments.jobs.scheduler import SCHEDULERS

executor: cluster-generic
cluster-generic-submit-cmd: >-
  ?f"{quote(executable)} -P -m herdlab.experiments.jobs.scheduler {scheduler} submit"
  f" --options={quote(options)}" " {threads} {resources.mem_mb} {resources.runtime}"
cluster-generic-status-cmd: >-
  ?f"{quote(executable)} -P -m herdlab.experiments.jobs.scheduler {scheduler} status {latency}"
cluster-generic-cancel-cmd: ?SCHEDULERS[scheduler].cancel
jobs: 100
local-cores: 2
latency-wait: ?latency

# Each retry asks for twice the memory and four times the run time.
retries: 2

# For the rules that have no estimate of their own.
default-resources:
  mem_mb: 2000 * attempt
  runtime: 30 * attempt
