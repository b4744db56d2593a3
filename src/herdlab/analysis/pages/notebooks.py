"""Execute the notebooks of a page with papermill, and keep what they show."""

import os
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from traitlets import default
from traitlets.config import Config

from herdlab.analysis.pages.site import REPORT
from herdlab.experiments.storage.output import atomic

NEEDS = "needs:"  # the prefix of a cell's tag that names another experiment, or several with |
# A kernel makes millions of objects that live until it ends. By default, Python would spend a
# sixth of a page's time on searching them for garbage, both on the way and at its exit.
FEWER_COLLECTIONS = "import atexit, gc; gc.set_threshold(100_000); atexit.register(gc.freeze)"


class OwnKernel(AsyncKernelManager):
    """This interpreter's kernel, whatever kernels the user has installed."""

    @default("kernel_spec_manager")
    def _no_installed_kernels(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


def _tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def _is_met(tag: str, available: Collection[str]) -> bool:
    return any(name in available for name in tag.removeprefix(NEEDS).split("|"))


def compose(paths: list[Path], available: Collection[str]) -> NotebookNode:
    """The notebooks one after another, without the cells that need an absent experiment."""
    first, *others = (nbformat.read(path, as_version=4) for path in paths)
    first.cells += [c for other in others for c in other.cells if "parameters" not in _tags(c)]
    first.cells = [
        cell
        for cell in first.cells
        if all(_is_met(tag, available) for tag in _tags(cell) if tag.startswith(NEEDS))
    ]
    for number, cell in enumerate(first.cells):
        cell.id = str(number)
    return first


def execute(notebook: NotebookNode, parameters: dict[str, Any], path: Path) -> NotebookNode:
    # The kernel is reached through socket files, because TCP ports clash when several notebooks
    # start at once. A socket's path is limited to about 100 bytes, which TMPDIR alone may exceed.
    short = None if len(os.fsencode(tempfile.gettempdir())) < 60 else "/tmp"
    with tempfile.TemporaryDirectory(dir=short) as sockets, atomic(path) as output:
        return papermill.execute_notebook(
            notebook,
            output,
            parameters,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            request_save_on_cell_execute=False,
            start_timeout=600,
            kernel_manager_class=OwnKernel,
            extra_arguments=[f"--IPKernelApp.exec_lines={FEWER_COLLECTIONS}"],
            config=Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"}),
        )


def content(executed: NotebookNode) -> tuple[str, str]:
    """The text and outputs as HTML, and those of the first cell tagged `summary`."""
    for cell in executed.cells:
        if cell.cell_type == "code":  # the page leaves out warnings; the notebook file has them
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    hidden = ("input", "input_prompt", "output_prompt")
    exporter = HTMLExporter(template_name="basic", **{f"exclude_{part}": True for part in hidden})
    summaries = (
        output.data["text/html"]
        for cell in executed.cells
        if "summary" in _tags(cell)
        for output in cell.get("outputs", [])
        if "text/html" in output.get("data", {})
    )
    return exporter.from_notebook_node(executed)[0], next(summaries, "")


def render(
    paths: list[Path], folder: Path, publications: Path, available: Collection[str]
) -> tuple[str, str]:
    """Write the folder's notebook.ipynb, figures/ and statistics/, and return its `content`."""
    for subfolder in ("figures", "statistics"):
        shutil.rmtree(folder / subfolder, ignore_errors=True)
        (folder / subfolder).mkdir(parents=True)
    parameters: dict[str, Any] = {"folder": str(folder), "publications": str(publications)}
    parameters |= {"available": list(available)} if folder.name == REPORT else {}
    return content(execute(compose(paths, available), parameters, folder / "notebook.ipynb"))
