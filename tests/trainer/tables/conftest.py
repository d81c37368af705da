import pytest

from firmfit.trainer.tables import read_table


@pytest.fixture
def load(tmp_path):
    """Read text or bytes as the file patients.csv."""

    def load(content, **options):
        path = tmp_path / "patients.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return load
