# Snakemake applies this to every run, on top of any --profile.

# A step that is out of date gets new instructions as an input, so this trigger is enough. The
# others would rebuild the tables and pages whenever the folder or the interpreter moves.
rerun-triggers: mtime

# Resume after any kill. The workflow holds a lock of its own, which dies with the process.
nolock: true
rerun-incomplete: true

# Rule assemble_site runs within Snakemake's process, which has read the experiments already.
force-use-threads: true

keep-going: true
scheduler: greedy
