import pytest

from tests.app.importers.helpers import found_in


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file under this test's `files` folder."""

    def write(name, content):
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    return lambda name, content, **options: found_in(write(name, content), **options)
