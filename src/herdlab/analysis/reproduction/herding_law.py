"""How fast herding alone, and independent sampling, approach a fixed target moment."""

import pandas as pd

from herdlab.experiments.storage.results import Results

INDEPENDENT = "independent samples"


def variant(herding: str, permute: bool) -> str:
    """The label of HEA with this herding, as in Table 1."""
    return f"HEA-{herding}{'-p' if permute else ''}"


def curves(results: Results) -> pd.DataFrame:
    """A row for each snapshot of a run of `fixed_target` that recorded its discrepancy."""
    rows = []
    for (algorithm, problem, *_, seed), record in results.records.items():
        own = results.algorithms[algorithm]["parameters"]
        if results.algorithms[algorithm]["name"] != "fixed_target":
            continue
        herded = own["sampler"] == "herded"
        sampler = variant(own["herding"], own["permute"]) if herded else INDEPENDENT
        target = "correlated" if own["correlation"] else "uniform"
        run = target, own["correlation"], sampler, results.problems[problem]["n"], seed
        steps = zip(record["evaluations"], record["discrepancy"], strict=True)
        rows += [(*run, *step) for step in steps]
    columns = ["target", "correlation", "variant", "n", "seed", "samples", "discrepancy"]
    return pd.DataFrame(rows, columns=columns)
