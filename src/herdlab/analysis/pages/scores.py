"""The paper's win-draw-lose scores against ours."""

from herdlab.analysis.notation import html
from herdlab.analysis.pages.blocks import Claim, Finding, TableCell, listing, table, text, untested
from herdlab.analysis.pages.page import Page
from herdlab.analysis.performance import summary
from herdlab.analysis.plots import claims as plots
from herdlab.analysis.reproduction import scores, verdicts


def win_draw_lose(page: Page, table1: Page, link: str = "") -> Claim:
    """Whether we get the paper's outcomes, on the functions where we have its instances."""
    claim = "On the same instances, HEA wins, draws and loses as published"
    outcomes = scores.outcomes(table1.results, table1.publication)
    if not outcomes.same_instance.any():
        return untested(claim, link)
    rows, totals, equal = [], [], outcomes.holds[outcomes.same_instance]
    for (algorithm, opponent), own in outcomes.groupby(["algorithm", "opponent"], sort=False):
        same = own[own.same_instance]
        every = {way: summary.score(own[way]) for way in scores.COUNTS}
        cells = [TableCell(every[way], below=summary.score(same[way])) for way in scores.COUNTS]
        contradicted = listing(map(html, own.problem[own.contradicted]))
        pair = text("{} against {}", html(algorithm), html(opponent))
        rows.append([pair, *cells, contradicted])
        ours, published = every["by_medians"], every["published"]
        totals.append(text("{} against {} (published {})", ours, html(opponent), published))
    evidence = text(
        "<b>{} of {}</b> outcomes agree. With our own instances too, the scores are {}.",
        sum(equal),
        len(equal),
        listing(totals),
    )
    caption = text(
        "The upper score is over all functions that ran with the paper's settings, and the lower "
        "one over those that also have the paper's instance. Significance is by Mann-Whitney tests "
        "at 5%, with Holm's correction over the functions. An outcome is contradicted when our "
        "medians give another one and the test is significant. Tests with too few runs to tell "
        "are not counted. {}",
        page.data("published_scores", outcomes),
    )
    head = ["", "Published", "Ours, by medians", "Ours, by significance", "Contradicted on"]
    support = page.figure("scores", plots.scores(outcomes), "Outcomes over the functions.")
    return Claim(
        Finding(claim, verdicts.verdict(equal), evidence, link),
        support + table(head, rows, caption),
    )
