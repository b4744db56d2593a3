"""The installed libraries whose version can change a run's result."""

from functools import cache
from importlib import metadata

OF_EVERY_RUN = ["llvmlite", "numba", "numpy"]
OF_COMPONENTS = {"ioh": "ioh", "gomea": "scipy"}


def versions(*components: str) -> dict[str, str | None]:
    """For a run with these problems and algorithms. A library that is not installed has None."""
    own = [OF_COMPONENTS[name] for name in map(str.lower, components) if name in OF_COMPONENTS]
    return {name: version(name) for name in [*OF_EVERY_RUN, *own]}


@cache
def version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None
