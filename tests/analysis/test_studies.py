"""The manual's studies and a new project's own, through the real workflow."""

import json
import re

import pytest
from analysis.made_up import ROOT
from analysis.paper import assert_fits

import herdlab
from herdlab import scaffold
from herdlab.analysis.statistics import scaling

STUDIES = "classes", "scaling"


@pytest.fixture(scope="module")
def project(tmp_path_factory, snakemake):
    project = tmp_path_factory.mktemp("studies")
    scaffold.init(project)
    snakemake(project, "all", *STUDIES)
    return project


def test_the_manual_shows_the_shipped_files():
    shown = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/studies.md").read_text("utf-8"), re.S)
    assert shown == [(ROOT / f"config/experiments/{name}.yaml").read_text() for name in STUDIES]


def test_the_default_target_of_a_new_project_is_its_own_study(project):
    pages = {page.parent.name for page in project.glob("results/*/index.html")}
    assert pages == {"report", "study", *STUDIES}
    table = (project / "results/study/table.md").read_text("utf-8")
    assert table.startswith("| Algorithm | Loads ↓ | NK gap % ↓ | OneMax ERT ↓ |")


def test_the_tables_and_figures_fit_a_two_column_paper(project):
    manual = (ROOT / "docs/studies.md").read_text("utf-8")
    body = re.search(r"```latex\n.*?\.\.\.\n(.*?)```", manual, re.S)[1]
    # ACM's page, for which the figures are made; the tables must also fit the narrower default.
    wide = r"\clearpage\setlength{\textwidth}{506pt}"
    assert_fits(r"\input{results/scaling/table_float}\input{results/classes/table_float}", project)
    assert_fits(
        wide + body + body.replace("classes", "scaling").replace("convergence", "scaling"), project
    )


def test_the_exponents_are_those_of_theory(project):
    fits = scaling.power_laws(herdlab.load(project / "results/scaling"))
    fit = fits.set_index(["algorithm", "problem"]).loc["(1+1) EA", "LeadingOnes"]
    assert 1.8 < fit.low < fit.exponent < fit.high < 2.3  # its expected time is about 0.86 n²
    assert "figures/scaling.pdf" in (project / "results/scaling/index.html").read_text("utf-8")


def test_every_json_file_is_strict(project):
    files = [*project.glob("results/[a-z]*/**/*.json"), *project.glob("results/*/notebook.ipynb")]
    assert len(files) > 20
    for file in files:
        json.loads(file.read_bytes(), parse_constant=pytest.fail)
