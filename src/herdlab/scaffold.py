"""`herdlab init`: a new project folder, with the workflow and all that it reads."""

import shutil
from pathlib import Path

# pyproject.toml puts the same paths into the wheel, under herdlab/template.
CONTENTS = (
    "Snakefile",
    "workflow",
    "profiles",
    "config",
    "notebooks",
    "examples",
    "results/reference",
)
IGNORED = ".snakemake/\n__pycache__/\n/downloads/\n/logs/\n/results/*\n!/results/reference/\n"


def init(folder: str | Path) -> list[Path]:
    """Write the project and return its files. No file of the user's is overwritten."""
    template, folder = _template(), Path(folder)
    sources = {
        folder / file.relative_to(template): file
        for name in CONTENTS
        for file in [template / name, *sorted((template / name).rglob("*"))]
        if file.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(file.parts)
    }
    for target, source in sources.items():
        if target.exists() and (target.is_dir() or target.read_bytes() != source.read_bytes()):
            raise ValueError(f"{target} already exists: choose an empty folder")
    try:
        for target, source in sources.items():
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)  # without the modes of a read-only install
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text(IGNORED)
    except OSError as error:
        raise ValueError(f"cannot write {error.filename}: {error.strerror}") from None
    return list(sources)


def _template() -> Path:
    package = Path(__file__).resolve().parent
    in_checkout = package.parent.name == "src"
    return package.parents[1] if in_checkout else package / "template"
