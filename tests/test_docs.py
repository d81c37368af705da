"""The commands and code that the pages show. A block with `file=` is saved, and `console` ones are only shown."""

import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT, need, public_table, with_firmfit_on_path

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.M | re.S)
TOOLS = {
    "cmake": "cmake",
    "arm-none-eabi-gcc": "arm-none-eabi-gcc",
    "qemu": "qemu-system-arm",
    "renode": "renode",
}


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("^```(sh|python)", page.read_text("utf-8"), re.M)],
    ids=lambda p: p.name,
)
def test_the_page_runs(page, tmp_path):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    commands = "".join(code for kind, _, code in blocks if kind == "sh")
    need("bash", *(tool for word, tool in TOOLS.items() if word in commands))
    heart_failure = public_table("heart_failure")[0]
    shutil.copy(heart_failure, tmp_path / "heart_failure.csv")
    (tmp_path / "mitdb").mkdir()
    for record in "100", "208":
        for part in heart_failure.parent.glob(f"signals/{record}.*"):
            shutil.copy(part, tmp_path / "mitdb")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for kind, name, code in blocks:
        if name:
            (tmp_path / name).write_text(code, "utf-8")
        elif command := {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}.get(kind):
            done = subprocess.run(
                [*command, code], cwd=tmp_path, env=with_firmfit_on_path(), capture_output=True, text=True
            )
            assert done.returncode == 0, code + done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8"))
    for link in links:
        file, _, anchor = link.partition("#")
        linked = page.parent / file if file else page
        assert linked.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, link
