"""The command line, as its users run it."""

import base64
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from firmfit.codegen.header import header
from firmfit.host_tools.cli import app
from firmfit.trainer import Model
from mutants import planted
from support import FIRMFIT, clinic, firmfit, interruptible, need_board, public_table

TRAIN = "train clinic.csv --target died -o new.json"


def test_the_main_job_on_the_heart_failure_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = public_table("heart_failure")[0]
    trained = firmfit("train", data, "--target DEATH_EVENT --drop time --method rank -o heart.json").stdout
    for wanted in "serum_creatinine_x100", "its own AUC", "specificity", "majority class", "0.679":
        assert wanted in trained
    firmfit("generate heart.json -o out/")
    found = firmfit("verify heart.json", data, "--header out/heart.h --json").json
    assert (found["rows"], found["mismatches"], found["board"]) == (299, 0, "microbit")
    assert 0 < found["largest_error"] <= found["bound"]
    best = firmfit("rank", data, "--target DEATH_EVENT --json").json["features"][0]
    assert (best["name"], best["border"], best["direction"]) == ("time", 73, -1)
    assert round(best["rank"], 4) == 0.5208


def test_the_papers_five_feature_model_is_small_and_fast(tmp_path, monkeypatch):
    need_board("microbit")
    monkeypatch.chdir(tmp_path)
    firmfit(
        "train", public_table("heart_failure")[0], "--target DEATH_EVENT --method rank --top 5 -o five.json"
    )
    assert firmfit("profile five.json --max-flash 340 --max-instructions 60 --json").json["over_budget"] == []
    assert "the budget is 30" in firmfit("profile five.json --max-instructions 30", status=1).stdout


def test_demo(tmp_path):
    shown = firmfit("demo -o", tmp_path / "a folder").stdout
    assert "PASSED" in shown
    assert "Wolberg" in shown
    assert (tmp_path / "a folder/tumour.h").exists()
    _, on_signals = shown.split("synthetic recordings")
    assert "790 windows of recordings" in on_signals  # 10 recordings of 80 s, with a hop of 1 s
    assert "PASSED" in on_signals
    assert "wrist_push" in (tmp_path / "a folder/wrist.h").read_text()


@pytest.mark.parametrize("method", ["auto", "rank", "additive", "owod-fitted"])
@pytest.mark.parametrize(("x", "y"), [([1, 2], [0, 1]), ([0.1, 0.2, 0.8, 0.9], [0, 0, 1, 1])])
def test_the_smallest_tables(folder, x, y, method):
    pd.DataFrame({"x": x, "died": y}).to_csv("clinic.csv", index=False)
    assert "too few rows" in firmfit(TRAIN, "--method", method).stdout
    assert list(firmfit("predict new.json clinic.csv --integer").csv.label) == y
    assert firmfit("verify new.json clinic.csv --board native --json").json["rows"] == len(x)


@pytest.mark.parametrize("method", ["rank", "owod", "owod-fitted", "additive"])
def test_each_method_trains_and_explains(folder, method):
    assert firmfit(TRAIN, "--top 4 --json --method", method).json["metrics"]["auc"] > 0.55
    for option in "", "--integer":
        table = firmfit("predict new.json clinic.csv --explain --keep died", option).csv
        assert list(table.columns[:5]) == ["died", "label", "score", "probability", "flags"]
        terms, weights = table.filter(like="term_"), table.filter(like="weight_")
        assert len(terms.columns) == 4
        assert weights.empty == (method in ("rank", "additive"))
        if method == "owod":
            assert weights.sum(axis=1).to_numpy() == pytest.approx(1)
        else:
            assert (terms.sum(axis=1) + table.bias).to_numpy() == pytest.approx(table.score, abs=1e-9, rel=0)


def test_predict_keeps_rows_in_order_and_text_as_text(folder):
    table = clinic(6).assign(died=["=1+1", "b", "c"] * 2, id=["007", "@SUM(A1)", *"cdef"])
    pd.concat([table] * 2).to_csv("clinic.csv", index=False)
    firmfit(TRAIN, "--method rank --features age,creatinine --positive b,c")
    table.loc[2, ["age", "creatinine"]] = None
    table[table.columns[::-1]].rename(columns=str.upper).to_csv(
        "asked.csv", sep=";", decimal=",", index=False
    )
    firmfit("predict new.json asked.csv --keep id --keep died -o out.csv")
    out = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert list(out.ID[:3]) == ["007", "'@SUM(A1)", "c"]
    assert out.DIED[0] == "'=1+1"
    assert (out.label[2], out.probability[2], out["flags"][2]) == ("", "", "1")
    assert set(out.label.drop(2)) <= {"positive", "'=1+1"}
    assert firmfit("predict new.json asked.csv --json").json["probability"][2] is None


def test_a_schema_reaches_the_header_and_its_draft_changes_nothing(folder):
    firmfit("schema clinic.csv -o schema.toml")
    plain, drafted = (
        firmfit(TRAIN, "--method rank --json", option).json for option in ("", "--schema schema.toml")
    )
    assert plain["fingerprint"] == drafted["fingerprint"]
    assert "may hold your edits" in firmfit("schema clinic.csv -o schema.toml", status=2).stderr
    Path("schema.toml").write_text(
        re.sub(r"^# (\w+ = \S)", r"\1", Path("schema.toml").read_text(), flags=re.M)
    )
    firmfit(TRAIN, "--method rank --schema schema.toml")
    Path("schema.toml").write_text(
        '[columns.Sodium]\nunit = "µmol"\nmissing = 0\nrequired = true\nresolution = 0.1\n', "utf-16"
    )
    firmfit(TRAIN, "--method rank --features sodium,age,creatinine --schema schema.toml")
    assert '"sodium": in steps of 0.1 µmol' in header(Model.load("new.json"))
    assert "0 means not measured; required" in header(Model.load("new.json"))


def test_budgets_are_measured_and_the_mode_is_remembered(folder):
    roomy, tight = (
        firmfit(TRAIN, "--method additive --json --max-flash", limit).json for limit in (9000, 450)
    )
    assert roomy["cost"]["optimize"] == "speed"
    assert firmfit("profile new.json --json").json["flash_bytes"] == tight["cost"]["flash_bytes"] <= 450
    assert Model.load("new.json").optimize == tight["cost"]["optimize"]
    quick = firmfit(TRAIN, "--method rank --json --max-instructions 50").json
    assert (
        firmfit("profile new.json --json").json["instructions_max"] == quick["cost"]["instructions_max"] <= 50
    )
    Path("new.json").unlink()
    needs = re.search(
        r"smallest one needs (\d+) bytes", firmfit(TRAIN, "--method rank --max-flash 20", status=1).stderr
    )[1]
    assert not Path("new.json").exists()
    firmfit(TRAIN, "--method rank --max-flash", needs)


def test_like_keeps_the_name_and_the_interface_id(folder):
    clinic(seed=5).to_csv("clinic.csv", index=False)
    firmfit(TRAIN, "--like heart.json --method rank")
    old, new = (
        re.search(r"HEART_INTERFACE_ID \w+", header(Model.load(name)))[0]
        for name in ("heart.json", "new.json")
    )
    assert old == new


def _plant_fault(models):
    text = header(models["additive"])
    Path("wrong.h").write_text(
        planted(text, "(uint16_t)in->age)", "(uint16_t)(in->age == 77 ? 78 : in->age))")
    )


def test_a_mismatch_names_the_feature_and_the_row_and_replays(folder, models):
    _plant_fault(models)
    command = "verify heart.json clinic.csv --board native --header wrong.h"
    shown = firmfit(command, "--save-failures bad.csv --junit out.xml --report out.html", status=1).stdout
    rows = np.flatnonzero(clinic().age == 77)
    line = rows[0] + 2  # in the file, whose first is the header
    assert f"row {line}\n  device:" in shown
    assert "at fault:  age\n" in shown
    for text in shown, Path("out.xml").read_text(), Path("out.html").read_text():
        assert f"row {line}" in text
        assert f"creatinine = {clinic().creatinine[rows[0]]}" not in text
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert [case.get("name") for case in suite.iter("testcase") if case.find("failure") is not None] == [
        "firmware equals the reference"
    ]
    assert {"fingerprint", "board", "compiler", "records", "retries", "bound", "largest_error"} <= {
        p.get("name") for p in suite.iter("property")
    }
    saved = len(pd.read_csv("bad.csv"))
    assert saved >= len(rows)
    replay = firmfit(command.replace("clinic", "bad"), "--json", status=1).json
    assert replay["rows"] == saved <= replay["mismatches"]


def test_exhaustive_finds_a_fault_at_a_single_value(folder, models):
    text = header(models["additive"]).replace("(uint16_t)in->balance_x10", "in->balance_x10")
    Path("wrong.h").write_text(
        planted(text, "in->balance_x10)", "in->balance_x10 == 12345 ? 0 : in->balance_x10)")
    )
    firmfit("verify heart.json --board native --header wrong.h")
    found = firmfit("verify heart.json --board native --header wrong.h --exhaustive --json", status=1).json
    assert (found["mismatches"], found["examples"][0]["values"]["balance"]) == (1, "1234.5")
    assert found["records"] > 6 * 65_536


def test_stream_is_seeded_paced_and_notices_wrong_firmware(folder, models):
    command = "stream heart.json clinic.csv --board native"
    assert firmfit(command, "--json").json["label_changes"] == 0
    runs = [
        firmfit(command, "--json --noise 0.5 --dropouts 0.1 --spikes 0.05 --log", name).json
        for name in ("a.csv", "b.csv")
    ]
    first, second = pd.read_csv("a.csv"), pd.read_csv("b.csv")
    assert first.score.equals(second.score)
    undisturbed = firmfit("predict heart.json clinic.csv --integer").csv.label.astype(str)
    assert runs[0]["label_changes"] == (first.label != undisturbed).sum() > 0
    assert (runs[0]["records"], runs[0]["mismatches"]) == (300, 0)
    _plant_fault(models)
    assert "python=DIFFERS" in firmfit(command, "--header wrong.h", status=1).stdout
    clinic(4).assign(t=[5, 5.1, 5.1, 5.3]).to_csv("clinic.csv", index=False)
    for option, due in ("--time t", [0, 0.1, 0.1, 0.3]), ("--rate 20", [0, 0.05, 0.1, 0.15]):
        firmfit(command, option, "--log a.csv")
        assert (pd.read_csv("a.csv").seconds >= np.array(due) - 0.001).all()


def test_ctrl_c_keeps_the_log(folder):
    with interruptible("stream heart.json clinic.csv --board native --rate 5 --log log.csv") as run:
        assert [run.stdout.readline()[:5] for _ in range(2)] == ["row=2", "row=3"]
        run.send_signal(signal.SIGINT)
        assert "until interrupted" in run.stdout.read()
    assert run.returncode == 130
    assert 2 <= len(pd.read_csv("log.csv")) < 300


def _page(path):
    """A report with its plots unpacked."""
    text = Path(path).read_text("utf-8")
    return re.sub(
        r"data:image/svg\+xml;base64,([^\"]+)", lambda found: base64.b64decode(found[1]).decode(), text
    )


def test_compare_and_reports_keep_text_as_text_and_patients_out(folder):
    name = "<script>alert(1)</script>$x^$"
    table = clinic(120).rename(columns={"age": name}).assign(id=[f"P{index}" for index in range(120)])
    table.loc[7, ["creatinine", "balance", "ward", "id"]] = [7.3191, -123.4567, "Zebra Ward", "Quagga"]
    table.loc[8, "balance"] = 98765.4321
    table.to_csv("clinic.csv", index=False)
    runs = [firmfit("compare clinic.csv --target died --holdout 0.2 --report compare.html --json")]
    found = runs[0].json
    assert len(found["models"]) == 14
    assert len(found["mcnemar"]) == 14 * 13 // 2
    assert found["rows"] + found["held_out_rows"] == 120
    for entry in found["models"]:
        assert sum(entry["confusion"].values()) == found["rows"]
        assert (entry["flash_bytes"] is None) == (
            entry["name"] in ("SVM", "k-nearest neighbours", "neural network")
        )
    for method in "rank", "owod", "owod-fitted", "additive":
        runs += [firmfit(TRAIN, "--top 6 --method", method), firmfit("generate new.json -o", method)]
        runs += [firmfit("evaluate new.json clinic.csv --by ward --report", f"{method}.html")]
        Path("new.json").rename(f"{method}.json")
    runs += [
        firmfit("verify additive.json clinic.csv --board native --report verify.html"),
        firmfit("schema clinic.csv"),
    ]
    shared = [*(run.stdout + run.stderr for run in runs), *map(_page, folder.glob("*.html"))]
    shared += [path.read_text("utf-8") for path in (*folder.glob("*.json"), *folder.glob("*/*.h"))]
    for secret in "7.3191", "73191", "123.4567", "1234567", "98765.4", "Zebra", "ZEBRA", "Quagga":
        on_its_own = re.compile(rf"(?<![\w.]){re.escape(secret)}(?!\d\d)")  # not by chance in a long number
        assert not any(map(on_its_own.search, shared)), secret
    for page in "compare.html", "additive.html":
        assert "&lt;script&gt;alert(1)" in _page(page)
        assert "<script" not in _page(page)
        assert "SHA-256" in _page(page)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train nothing.csv --target died -o new.json", "Cannot read nothing.csv"),
        ("train clinic.csv --target dead -o new.json", 'no column "dead". Did you mean "died"?'),
        ("train clinic.csv --target ward --task binary -o new.json", "--positive"),
        ("train clinic.csv --target died -o clinic.csv", "also an input"),
        ("verify heart.json --junit x --report ./x", "two outputs"),
        ("train clinic.csv --target died -o loop", "symbolic links"),
        ("predict heart.json clinic.csv -o loop/x.csv", "symbolic links"),
        (f"{TRAIN} --features age --top 2", "only one of"),
        (f"{TRAIN} --features died", "it is the target"),
        (f"{TRAIN} --top 9", "only 6 usable inputs"),
        (f"{TRAIN} --method owod --top 2", "three features"),
        (f"{TRAIN} --min-recall 90", "such as 0.9"),
        (f"{TRAIN} --schema clinic.csv", "not a usable schema"),
        (f"{TRAIN} --max-instructions 99 --board native", "cannot be counted on native"),
        ("predict clinic.csv clinic.csv", "not a usable firmfit model"),
        ("verify heart.json --board teensy", "The boards are microbit"),
        ("verify heart.json --emulator renode", "runs in unicorn or qemu"),
        ("verify heart.json --emulator simavr", "give --board uno or mega"),
        ("verify heart.json --port loop:// --header heart.h", "--header cannot apply"),
        ("verify heart.json --header clinic.csv", "not a header of the model"),
        ("verify heart.json --elf clinic.csv", "not an ELF file"),
        ("verify heart.json empty.csv", "no rows"),
        ("profile heart.json --board native --max-flash 99", "cannot count bytes of flash"),
        ("generate heart.json -o clinic.csv/out", "Cannot write"),
        ("flash heart.json --board hifive1", "PLATFORM:BOARD"),
    ],
)
def test_bad_input_gets_one_clear_message_and_writes_nothing(folder, command, cause):
    clinic()[:0].to_csv("empty.csv", index=False)
    if "loop" in command.split()[-1]:
        Path("loop").symlink_to("loop")
    before = {path: path.is_symlink() or path.read_bytes() for path in folder.iterdir()}
    assert cause in firmfit(command, status=2).stderr.splitlines()[-1]
    assert {path: path.is_symlink() or path.read_bytes() for path in folder.iterdir()} == before


def test_help_has_an_example_for_every_command_and_imports_no_numpy():
    for command in app.registered_commands:
        name = command.name
        assert f"Example: firmfit {name}" in firmfit(name, "--help").stdout
    imports = subprocess.run(
        [FIRMFIT, "--help"], env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True, text=True
    )
    assert "...\n" not in imports.stdout.partition("Commands:")[2]  # no summary is cut short
    assert "typer" in imports.stderr
    assert "numpy" not in imports.stderr


def test_the_pytest_plugin_costs_nothing_unless_it_is_used(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_it():\n    assert 'firmfit.host_tools.pytest_plugin' in sys.modules\n"
        "    assert not {'numpy', 'serial', 'pydantic'} & set(sys.modules)\n"
    )
    assert subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path).returncode == 0


def test_truth_values_come_back_as_the_table_spells_them(folder):
    clinic().assign(died=lambda table: table.died.map({0: "FALSE", 1: "TRUE"})).to_csv(
        "clinic.csv", index=False
    )
    firmfit(TRAIN, "--method rank")
    assert set(firmfit("predict new.json clinic.csv --json").json["label"]) == {"FALSE", "TRUE"}
