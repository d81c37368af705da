"""What the wheel is told to hold."""

import tomllib

from support import ROOT


def test_every_python_folder_is_a_listed_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    sources = [
        file
        for top in ("trainer", "codegen", "firmware", "host_tools")
        for file in (ROOT / top).rglob("*.py")
    ]
    assert set(listed) == {".".join(["firmfit", *file.parent.relative_to(ROOT).parts]) for file in sources}
