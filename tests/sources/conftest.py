import pytest


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as they are, and give the path."""

    def save(contents, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    return save
