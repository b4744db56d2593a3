# Snakemake applies this to every run, on top of any --profile.

# Contents decide what reruns, through the keys and stamps in the paths. The other triggers would
# recompute everything when the folder or the interpreter moves.
rerun-triggers: mtime

# Resume after any kill. The workflow holds a lock of its own, which dies with the process.
nolock: true
rerun-incomplete: true

keep-going: true
show-failed-logs: true
scheduler: greedy
