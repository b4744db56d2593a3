import pytest

from herdlab.formats.limits import InstanceError


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Saves text or bytes, and gives the path."""
    folder = tmp_path_factory.mktemp("instances")

    def save(content, name="instance"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


@pytest.fixture(scope="session")
def refused(write):
    """Gives what follows `path:` in the one line with which a reader refuses the content."""

    def message(read, content, name="instance"):
        path = write(content, name)
        with pytest.raises(InstanceError) as error:
            read(path)
        (line,) = str(error.value).splitlines()
        assert line.startswith(f"{path}:")
        return line.removeprefix(f"{path}:")

    return message
