"""The report's page, which draws on several experiments and has no runs of its own."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

import pandas as pd

from herdlab.analysis.notation import html
from herdlab.analysis.pages import blocks, herding_claims, reproduction, scores
from herdlab.analysis.pages.blocks import Claim, Finding, Html, TableCell, table, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.reproduction import agreement, readings, verdicts
from herdlab.analysis.steps import INSTANCES, MAXSAT

TABLE1 = "The paper's Table 1 reproduces"
TONES = {verdicts.HOLDS: "better", verdicts.MOSTLY: "better plateau"}


class Report(Page):
    def __init__(
        self, folder: str | Path, publications: str | Path, available: Collection[str]
    ) -> None:
        super().__init__(folder, publications)
        self.pages = {name: self.beside(name) for name in available}

    @cached_property
    def readings(self) -> dict[str, pd.DataFrame]:
        """By experiment, the cells that were run under our reading and another."""
        found = {}
        for reading in readings.ALL:
            if {reading.table, reading.experiment} <= set(self.pages):
                ours, other = self.pages[reading.table], self.pages[reading.experiment]
                cells = readings.compare(ours.results, other.results, ours.publication, reading)
                found[reading.experiment] = cells
        return {name: cells for name, cells in found.items() if len(cells)}

    @cached_property
    def table1(self) -> pd.DataFrame:
        """Table 1's cells, with the verdicts that the experiments run on request add."""
        requested = [self.pages[name].cells for name in (MAXSAT, INSTANCES) if name in self.pages]
        return agreement.completed(self.pages["table1"].cells, requested)

    @cached_property
    def claims(self) -> dict[str, herding_claims.TestedClaim]:
        """The paper's claims on herding and the learning rate, by the anchor of their section."""
        sections = {
            "Herding": (herding_claims.convergence_rate, "herding_law"),
            "Divergence": (herding_claims.time_of_divergence, "divergence"),
            "After-the-divergence": (herding_claims.stagnation, "divergence"),
            "Decaying-rate": (herding_claims.decaying_rate, "divergence"),
        }
        return {
            anchor: test(self, self.pages[name].results, f"#{anchor}")
            for anchor, (test, name) in sections.items()
            if name in self.pages
        }

    @cached_property
    def scores(self) -> Claim:
        return scores.win_draw_lose(self, self.pages["table1"], "#Scores")

    @cached_property
    def findings(self) -> list[Finding]:
        """Every verdict, in the order of the report's list."""
        found, pages, link = [], self.pages, "#Other-instances"
        if "table1" in pages:
            found.append(reproduction.finding(pages["table1"], TABLE1, link="#Table-1"))
            found.append(reproduction.rank_finding(pages["table1"], link))
            found.append(self.scores.finding)
        if MAXSAT in pages:
            found.append(reproduction.maxsat_finding(pages[MAXSAT], link))
        if INSTANCES in pages:
            found += reproduction.instance_findings(pages[INSTANCES], link)
        found += [claim.finding for claim in self.claims.values()]
        if "ga_pso" in pages:
            found += reproduction.lecture_findings(pages["ga_pso"], "#The-lecture")
        return found

    def by_variant(self) -> Html:
        """Each claim's verdict for each variant of HEA."""
        cases = {TABLE1: agreement.cases(self.pages["table1"].cells)}
        cases |= {claim.finding.claim: claim.cases for claim in self.claims.values()}
        judged = pd.concat({k: verdicts.by_variant(v) for k, v in cases.items()}, names=["claim"])
        hea = [
            label
            for label in self.pages["table1"].publication.algorithms
            if label.startswith("HEA")
        ]
        variants, rows = list(dict.fromkeys([*verdicts.HEADLINE, *hea])), []
        for claim, own in judged.groupby("claim", sort=False):
            shown = {
                variant: TableCell(word, TONES.get(word, "worse"), f"{held} of {count}")
                for (_, variant), held, count, word in own.itertuples()
            }
            rows.append([claim, *(shown.get(variant, "") for variant in variants)])
        caption = text(
            "Each variant's verdict, and how many of its cases hold. The first two are those that "
            "the paper puts forward. {}",
            self.data("verdicts", judged.reset_index()),
        )
        shown_table = table(["", *map(html, variants)], rows, caption)
        return text('<div class="variants">{}</div>', shown_table)

    def requested(self, name: str) -> Html:
        """What an experiment that runs on request found, or else how to run it."""
        if name not in self.pages:
            return blocks.note(text("Not run yet, or out of date. {} adds it here.", command(name)))
        page = self.pages[name]
        if name == MAXSAT:
            found, tables = [reproduction.maxsat_finding(page)], []
        else:
            found, tables = reproduction.instance_findings(page), [reproduction.levels(page)]
        return blocks.stack(blocks.findings(*found), reproduction.side_by_side(page), *tables)


def command(*experiments: str) -> Html:
    """The command that runs experiments, and then renews the report."""
    run = "snakemake --cores all"
    return text("<code>{} {} &amp;&amp; {}</code>", run, " ".join(experiments), run)
