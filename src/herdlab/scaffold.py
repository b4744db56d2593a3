"""`herdlab init`: a new project folder, with the workflow, a first study and pinned versions."""

import json
import platform
import re
import shlex
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from herdlab.core.sources import PACKAGE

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
STUDY = "config/experiments/study.yaml"
STARTER = {STUDY: "study.yaml", "study.py": "study.py"}
EXTRAS = ("ioh", "slurm", "cluster")  # pinned too, as far as they are installed
IGNORED = ".snakemake/\n__pycache__/\n/downloads/\n/logs/\n/results/*\n!/results/reference/\n"


def init(folder: str | Path) -> list[Path]:
    """Write the project and return its files. No file of the user's is overwritten."""
    folder = Path(folder)
    workflow = {folder / name: content for name, content in _workflow().items()}
    for target, content in workflow.items():
        if target.exists() and (target.is_dir() or target.read_bytes() != content):
            raise ValueError(f"{target} already exists: choose an empty folder")
    # If the user has these files already, they are kept.
    optional = {".gitignore": IGNORED, "requirements.lock": pins()}
    files = workflow | {folder / name: text.encode() for name, text in optional.items()}
    try:
        for target, content in files.items():
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
    except OSError as error:
        raise ValueError(f"cannot write {error.filename}: {error.strerror}") from None
    return list(files)


def welcome(folder: Path, files: list[Path]) -> str:
    return f"""\
Wrote {len(files)} files to {folder}. Its first study is {STUDY}, with a function in study.py:

    cd {shlex.quote(str(folder))}
    snakemake --cores all

Then open results/study/index.html. requirements.lock pins the versions installed now."""


def _workflow() -> dict[str, bytes]:
    template = PACKAGE.parents[1] if PACKAGE.parent.name == "src" else PACKAGE / "template"
    files = {
        file.relative_to(template).as_posix(): file.read_bytes()
        for name in CONTENTS
        for file in [template / name, *sorted((template / name).rglob("*"))]
        if file.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(file.parts)
    }
    config = "config/config.yaml"
    files[config] = re.sub(rb"(?m)^experiments: .*\]", b"experiments: [study]", files[config])
    return files | {name: (PACKAGE / "starter" / own).read_bytes() for name, own in STARTER.items()}


def pins() -> str:
    """herdlab and all that it needs, as they are installed now, in pip's format."""
    found: dict[str, str] = {}
    pending, seen = [("herdlab", extra) for extra in ("", *EXTRAS)], set()
    while pending:
        name, extra = wanted = pending.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        if installed := next(iter(metadata.distributions(name=name)), None):
            found[name] = _pin(name, installed)
            for needed in map(Requirement, installed.requires or ()):
                if not needed.marker or needed.marker.evaluate({"extra": extra}):
                    pending += [(canonicalize_name(needed.name), e) for e in ("", *needed.extras)]
    heading = (
        f"# The environment that made this project, under Python {platform.python_version()}.\n"
        "# To build it again, in a new virtual environment: pip install -r requirements.lock\n"
        "# After you install or upgrade a package: pip freeze > requirements.lock\n"
    )
    return heading + "".join(f"{found[name]}\n" for name in sorted(found))


def _pin(name: str, installed: metadata.Distribution) -> str:
    """A package is pinned by its version, or by its origin if it did not come from an index."""
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    # Conda's packages name the folder in which they were built, which exists nowhere.
    if not origin or (installed.read_text("INSTALLER") or "").strip() == "conda":
        return f"{name}=={installed.version}"
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    remark = ": keep this folder as it is, or name a commit instead" * ("dir_info" in origin)
    return f"{name} @ {url}  # version {installed.version}{remark}"
