"""The paper's claim that herding approaches fixed target moments as 1/t.

The *discrepancy* is the distance between the target and the moments of the first t samples. For
independent samples, which serve as a control, it falls as 1/√t.
"""

import numpy as np
import pandas as pd

from herdlab.experiments.storage.results import Results

INDEPENDENT = "independent samples"
SLOPE_TOLERANCE = 0.1
FITTED_DECADES = 2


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


def slopes(law: pd.DataFrame) -> pd.DataFrame:
    """The log-log slope of each sampler's discrepancy over the last decades, by target."""
    tail = law[law.samples >= law.samples.max() / 10**FITTED_DECADES]
    fits = tail.groupby(["target", "variant", "seed"], sort=False).apply(
        lambda run: np.polyfit(np.log(run.samples), np.log(run.discrepancy), 1)[0]
    )
    by_variant = fits.groupby(["target", "variant"], sort=False)
    table = by_variant.agg(slope="mean", low="min", high="max").reset_index()
    table["claimed"] = np.where(table.variant == INDEPENDENT, -0.5, -1.0)
    return table.assign(holds=(table.slope - table.claimed).abs() <= SLOPE_TOLERANCE)
