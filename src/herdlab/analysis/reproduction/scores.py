"""The paper's win-draw-lose scores of one algorithm against others, beside ours."""

from dataclasses import replace

import pandas as pd

from herdlab.analysis.performance import summary
from herdlab.analysis.reproduction.published import OTHER_SETTINGS, Publication
from herdlab.analysis.statistics import significance
from herdlab.experiments.storage.results import Results

COUNTS = ["published", "by_medians", "by_significance"]  # the three ways to decide an outcome


def outcomes(results: Results, publication: Publication) -> pd.DataFrame:
    """The outcomes behind the publication's scores, in the cells that we ran with its settings.

    An outcome `holds` if our medians give the published one. It is `contradicted` if, on the
    publication's own instance, they give another one and our rank test is significant.
    """
    obstacles = {cell: reason for cell, (reason, _) in publication.obstacles(results).items()}
    pairs, rows = publication.scored_pairs(results), []
    contestants = {label: results.algorithms[label] for pair in pairs for label in pair}
    tests = significance.pairwise(replace(results, algorithms=contestants))
    for pair in pairs:
        counted = (
            summary.outcomes(publication.signed_values(), *pair),
            summary.outcomes(summary.signed_grid(results), *pair),
            significance.significant_outcomes(tests, *pair),
        )
        for problem in publication.problems:
            reasons = {obstacles.get((label, problem), OTHER_SETTINGS) for label in pair}
            if OTHER_SETTINGS not in reasons:
                rows.append((*pair, problem, reasons == {""}, *(o[problem] for o in counted)))
    columns = ["algorithm", "opponent", "problem", "same_instance"]
    table = pd.DataFrame(rows, columns=[*columns, *COUNTS])
    other = (table.by_medians != table.published) & (table.by_significance.abs() == 1)
    agrees = table.by_medians == table.published
    return table.assign(holds=agrees, contradicted=table.same_instance & other)
