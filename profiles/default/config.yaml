# Snakemake applies this to every run, on top of any --profile.

# herdlab itself finds what is out of date, by contents. The other triggers would rebuild
# everything when the folder or the interpreter moves.
rerun-triggers: mtime

# Resume after any kill. The workflow holds a lock of its own, which dies with the process.
nolock: true
rerun-incomplete: true

keep-going: true
scheduler: greedy
