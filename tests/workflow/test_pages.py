"""A page is rendered again when something that it uses changes, or a file of it is deleted."""

import os

import nbformat

# This stands in for the cells of the shipped notebook, which take seconds to draw their figures.
PAGE = """
import pathlib, wording
for name in "figures/one.png", "statistics/one.csv":
    pathlib.Path(folder, name).touch()
print(wording.TEXT)
"""


def test_a_page_follows_its_notebooks_modules_and_replaces_what_is_deleted(workspace, tmp_path):
    notebook = nbformat.read(workspace / "notebooks/experiment.ipynb", as_version=4)
    parameters = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    notebook.cells = [*parameters, nbformat.v4.new_code_cell(PAGE)]
    nbformat.write(notebook, workspace / "notebooks/experiment.ipynb")
    workspace.write("wording.py", "TEXT = 'first words'")
    (long := tmp_path / ("long" * 40)).mkdir()  # too long a path for the kernel's sockets
    workspace.env["TMPDIR"] = str(long)
    page = workspace / "results/tiny/index.html"
    workspace.snakemake(target="tiny")
    assert "first words" in page.read_text()

    workspace.write("wording.py", "TEXT = 1 / 0")
    assert "ZeroDivisionError" in workspace.snakemake(target="tiny", fails=True).split("These")[-1]
    assert "first words" in page.read_text()

    workspace.write("wording.py", "TEXT = 'other words'")
    workspace.snakemake(target="tiny")
    assert "other words" in page.read_text()
    assert "Nothing to be done" in workspace.snakemake(target="tiny")

    for folder, rule in [
        ("figures", "render"),
        ("statistics", "render"),
        ("iohprofiler", "export"),
    ]:
        file = next(filter(os.path.isfile, (page.parent / folder).rglob("[!.]*")))
        file.rename(tmp_path / "aside")
        assert rule in workspace.snakemake("--dry-run", target="tiny")
        (tmp_path / "aside").rename(file)
    file.unlink()
    workspace.snakemake(target="tiny")
    assert file.exists()
