"""What several test files share: the public tables and the tools that may be absent."""

import json
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TABLES = [
    "heart_failure", "cleveland", "coimbra", "wdbc", "ilpd", "hcv", "parkinsons", "early_diabetes", "eeg_eye",
]  # fmt: skip


def public_table(name):
    """The path of a public table, and its entry in tables.json."""
    if "FIRMFIT_DATA" not in os.environ:
        pytest.skip("FIRMFIT_DATA does not name a folder of public tables")
    folder = Path(os.environ["FIRMFIT_DATA"])
    entry = json.loads((folder / "tables.json").read_text())[name]
    return folder / entry["file"], entry


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            pytest.skip(f"{program} is not installed")
