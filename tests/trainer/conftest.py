import pytest


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Makes `tmp_path` the working folder."""
    monkeypatch.chdir(tmp_path)
