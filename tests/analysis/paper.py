import shutil
import subprocess

import pytest

DOCUMENT = r"""\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}
\begin{document}Text.%s\end{document}"""


def assert_fits(body, folder):
    """Compile `body` in a two-column paper, which must hold all of it."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    (folder / "paper.tex").write_text(DOCUMENT % body)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout and "too large" not in done.stdout, done.stdout
