"""The real workflow on shrunken experiments, and its pages in a real browser."""

import json
import shutil
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from analysis.made_up import ROOT

import herdlab
from herdlab import scaffold

PHONE = {"width": 360, "height": 740}
EXPERIMENTS = {
    "table1": """
        {runs: 2, budget: 300, problems: {J5: {name: jump}}, algorithms: {
            SA: {name: annealing}, HEA-max-p: {name: hea, herding: max, learning_rate: 5e-5}}}
    """,
    "divergence": """
        {runs: 1, generations: 600, record: [discrepancy], problems: {LA: {name: labs, n: 20}},
         algorithms: {A: {name: hea, learning_rate: 0.005}, B: {name: hea, decay: 200}}}
    """,
    "herding_law": """
        {runs: 1, generations: 30, record: [discrepancy], problems: {f: {name: onemax, n: 20}},
         algorithms: {A: {name: fixed_target}, B: {name: fixed_target, sampler: independent}}}
    """,
    "other_instances": """
        {runs: 1, budget: 50, problems: {NK: {name: nk, instances: 2}},
         algorithms: {SA: {name: annealing}}}
    """,
    "mine (new)": """
        {title: <script>alert(1)</script>, runs: 1, budget: 50, problems: {a/b: {name: jump}},
         algorithms: {<b> 50%: {name: pbil, sweep: {population: [2, 4]}}}}
    """,
}
# As the manual of version 0.1.0 has it, whose parameter was not yet called `publications`.
RELEASED_NOTEBOOK = [
    'folder = "../results/table1"\nsources = "../config/published"',
    "from herdlab.analysis.pages import experiment\n"
    "from herdlab.analysis.pages.page import Page\n"
    "page = Page(folder, sources)",
    "from herdlab.analysis.plots import style\n"
    "figure, (ax,) = style.panels(1)\n"
    "ax.hist(page.results.runs.value)\n"
    'page.figure("values", figure, "All final values.")',
]


@pytest.fixture(scope="module")
def project(tmp_path_factory, snakemake):
    """The default target, then one more experiment."""
    project = tmp_path_factory.mktemp("report") / "mes expériences"
    scaffold.init(project)
    shutil.copy(ROOT / "config/config.yaml", project / "config")  # the paper's default target
    folder = project / "config/experiments"
    shutil.copy(folder / "pso_flight.yaml", folder / "ga_pso.yaml")
    for file in [folder / "pso_settings.yaml", *folder.glob("reading_*.yaml")]:
        file.unlink()
    for name, text in EXPERIMENTS.items():
        (folder / f"{name}.yaml").write_text(text.strip(), encoding="utf-8")
    cells = [nbformat.v4.new_code_cell(code) for code in RELEASED_NOTEBOOK]
    cells[0].metadata["tags"] = ["parameters"]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), project / "notebooks/mine (new).ipynb")
    snakemake(project)
    snakemake(project, "mine (new)")
    return project


def test_a_notebook_that_follows_the_released_manual_adds_to_its_page(project):
    page = (project / "results/mine (new)/index.html").read_text(encoding="utf-8")
    assert page.index("figures/values.png") < page.index("figures/convergence.png")


def test_shrunken_experiments_are_not_compared(project):
    report = (project / "results/report/index.html").read_text(encoding="utf-8")
    assert "No cell can be compared. Not compared: 2 (other settings)." in report
    assert "cells match" not in report
    assert "herdlab.analysis" not in report


def test_the_pages_in_a_browser(project):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    pages = sorted(project.glob("results/*/index.html"))
    assert len(pages) == 4
    requests, errors = [], []
    with playwright.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=chromium).new_page(viewport=PHONE)
        tab.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "requestfailed"):
            tab.on(event, lambda error: errors.append(error))
        for page in pages:
            tab.goto(page.as_uri())
            assert tab.evaluate("document.scripts.length") == 0
            assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            assert tab.evaluate("[...document.images].every(image => image.naturalWidth)")
            targets = set()
            for link in map(urlsplit, tab.evaluate("[...document.links].map(link => link.href)")):
                targets.add(target := page.parent / unquote(link.path))
                assert link.scheme == "file" and target.is_file()
                if link.fragment:
                    assert tab.evaluate("id => !!document.getElementById(id)", link.fragment)
            assert set(pages) <= targets
    assert not errors
    assert {urlsplit(url).scheme for url in requests} <= {"file", "data"}


def test_snakemakes_own_report_has_captions(project, snakemake):
    snakemake(project, "--report", "report.html")
    html = (project / "report.html").read_text(encoding="utf-8")
    assert "The final value of every run" in html
    assert "algorithms in rows" in html


def test_editing_a_notebook_rebuilds_only_its_page(project, snakemake):
    assert "Nothing to be done" in snakemake(project, "--dry-run")
    notebook = project / "notebooks/table1.ipynb"
    original = notebook.read_bytes()
    notebook.write_bytes(original.replace(b"Other instances", b"Our instances"))
    planned = snakemake(project, "--dry-run")
    notebook.write_bytes(original)
    assert "Rendering results/table1/index.html" in planned
    assert planned.count("Rendering") == 1
    assert not any(rule in planned for rule in ("run_block", "export_tables"))


def test_a_page_that_falls_out_of_date_says_so_and_leaves_the_report(project, snakemake):
    def shown(name):
        return (project / "results" / name / "index.html").read_text(encoding="utf-8")

    file, summary = project / "config/experiments/mine (new).yaml", "Algorithms: 2. Problems: 1."
    original = file.read_bytes()
    assert summary in shown("report") and "Out of date" not in shown("report")
    for edited in original.replace(b"budget: 50", b"budget: 60"), b"broken":
        file.write_bytes(edited)
        assert "run_block" not in snakemake(project)
        assert summary not in shown("report")
        assert shown("report").count("Out of date") == shown("mine (new)").count("Out of date") == 1
        assert "Out of date" not in shown("table1")
    assert "Nothing to be done" in snakemake(project)

    file.write_bytes(original.replace(b"budget: 50", b"budget: 60"))
    snakemake(project, "mine (new)")
    assert summary in shown("report") and "Out of date" not in shown("mine (new)")
    file.write_bytes(original)  # out of date once more, with no default run in between
    snakemake(project)
    assert summary not in shown("report")
    file.write_bytes(original.replace(b"budget: 50", b"budget: 60"))
    snakemake(project)
    assert summary in shown("report") and "Out of date" not in shown("mine (new)")


def test_a_requested_experiment_enters_the_report_only_while_it_is_current(project, snakemake):
    def report():
        return (project / "results/report/index.html").read_text(encoding="utf-8")

    command = "snakemake --cores all other_instances &amp;&amp; snakemake --cores all"
    assert command in report() and "as high as those of our instances" not in report()
    snakemake(project, "other_instances")
    snakemake(project)
    assert command not in report() and "as high as those of our instances" in report()
    file = project / "config/experiments/other_instances.yaml"
    file.write_text(file.read_text().replace("budget: 50", "budget: 60"))
    assert "Rendering results/report" in snakemake(project, "--dry-run")
    for name in "divergence", "herding_law":  # their figures would only be drawn a third time
        (project / f"config/experiments/{name}.yaml").unlink()
    snakemake(project)
    assert command in report()
    assert set(herdlab.load(project / "results/other_instances").runs.evaluations) == {50}


@pytest.mark.parametrize("notebook", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_notebooks_are_stored_without_outputs(notebook):
    assert not any(cell.get("outputs") for cell in json.loads(notebook.read_bytes())["cells"])
