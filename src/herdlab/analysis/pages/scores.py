"""The paper's win-draw-lose scores against ours."""

from herdlab.analysis.notation import html
from herdlab.analysis.pages.blocks import Claim, Finding, TableCell, listing, table, text, untested
from herdlab.analysis.pages.page import Page
from herdlab.analysis.performance import summary
from herdlab.analysis.plots import claims as plots
from herdlab.analysis.reproduction import claims, verdicts


def win_draw_lose(page: Page, table1: Page, link: str = "") -> Claim:
    """The cases are the outcomes on the publication's own instances."""
    claim = "On the same instances, HEA wins, draws and loses as published"
    duels = claims.duels(table1.results, table1.publication)
    if not duels.same_instance.any():
        return untested(claim, link)
    rows, told, equal = [], [], duels.holds[duels.same_instance]
    for (algorithm, opponent), duel in duels.groupby(["algorithm", "opponent"], sort=False):
        same = duel[duel.same_instance]
        every = {way: summary.score(duel[way]) for way in claims.WAYS}
        cells = [TableCell(every[way], below=summary.score(same[way])) for way in claims.WAYS]
        contradicted = listing(map(html, duel.problem[duel.contradicted]))
        pair = text("{} against {}", html(algorithm), html(opponent))
        rows.append([pair, *cells, contradicted])
        ours, published = every["by_medians"], every["published"]
        told.append(text("{} against {} (published {})", ours, html(opponent), published))
    evidence = text(
        "<b>{} of {}</b> outcomes agree. With our own instances too, the scores are {}.",
        sum(equal),
        len(equal),
        listing(told),
    )
    caption = text(
        "Over the functions run with the paper's settings, and below, over those of them on the "
        "paper's instances. Significance: Mann-Whitney tests at 5%, with Holm's correction over "
        "the functions. An outcome is contradicted when our medians give another one and the test "
        "is significant. Tests that cannot tell, for want of runs, are not counted. {}",
        page.data("published_scores", duels),
    )
    head = ["", "Published", "Ours, by medians", "Ours, by significance", "Contradicted on"]
    support = page.figure("scores", plots.scores(duels), "Outcomes over the functions.")
    return Claim(
        Finding(claim, verdicts.verdict(equal), evidence, link),
        support + table(head, rows, caption),
    )
