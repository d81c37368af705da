"""firmfit import."""

import hashlib
import shlex
from pathlib import Path

import pytest
from lightgbm import LGBMClassifier, LGBMRegressor

from firmfit.trainer import Model
from support import firmfit, pressures, triage

SMALL = {"n_estimators": 5, "num_leaves": 6, "learning_rate": 0.5, "verbose": -1, "n_jobs": 1}


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Saved as booster.txt, beside its rows.csv."""
    monkeypatch.chdir(tmp_path)
    table = triage().astype({"ward": "category", "smoker": "category"})
    table.to_csv("rows.csv", index=False)
    fitted = LGBMClassifier(**SMALL).fit(table.drop(columns="level"), table.level)
    fitted.booster_.save_model("booster.txt")
    return fitted, table.drop(columns="level")


def test_the_commands_that_it_suggests_lead_to_a_header_and_a_report(source):
    fitted, X = source
    output = firmfit("import booster.txt rows.csv --target level -o triage.json --report import.html").stdout
    assert "LightGBM's label on 300 of 300 rows" in output
    assert '0 is "home", 1 is "observe", 2 is "urgent"' in " ".join(output.split())
    assert "E = " in output
    assert list(firmfit("predict triage.json rows.csv").csv.label) == list(fitted.predict(X))
    for line in output.partition("Next:")[2].replace("NEW_ROWS", "rows.csv").strip().splitlines():
        firmfit(*shlex.split(line)[1:])
    header, page = Path("include/triage.h").read_text(), Path("import.html").read_text()
    digest = hashlib.sha256(Path("booster.txt").read_bytes()).hexdigest()
    assert all(text in header for text in (digest, "TRIAGE_CLASS_URGENT"))
    assert all(text in page for text in (digest, "300 of 300 rows", "E = ", "creatinine_x100"))
    assert Path("review.html").exists()


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_warning_is_given_once(source):
    table = triage()
    table.loc[0, "sodium"] = 13_700
    table.to_csv("rows.csv", index=False)
    run = firmfit("import booster.txt rows.csv -o m.json")
    assert (run.stdout + run.stderr).count("look impossible") == 1


def test_json_with_a_schema_and_table_options(source):
    table = pressures().drop(columns=["ward", "smoker"])
    fitted = LGBMRegressor(**SMALL).fit(table.drop(columns="systolic"), table.systolic)
    fitted.booster_.save_model("booster.txt")
    table.to_csv("rows.csv", index=False, header=False, sep=";", decimal=",")
    Path("schema.toml").write_text('[columns.systolic]\nunit = "mmHg"\n[columns.age]\nunit = "years"\n')
    found = firmfit(
        "import booster.txt rows.csv --target systolic -o m.json --name cuff --schema schema.toml --json",
        f"--columns {','.join(table.columns)}",
    ).json
    model = Model.load("m.json")
    assert (found["task"], found["method"], found["unit"], model.name) == (
        "regression",
        "LightGBM",
        "mmHg",
        "cuff",
    )
    assert found["inputs"][0]["values"].endswith("years")
    errors = abs(model.predict(table, integer=True) - fitted.predict(table.drop(columns="systolic")))
    assert found["agreement"]["largest_difference"] == pytest.approx(errors.max())
    assert errors.max() <= found["bound"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("booster.txt rows.csv -o booster.txt", "also an input"),
        ("booster.txt rows.csv -o rows.csv", "also an input"),
        ("booster.txt rows.csv -o m.json --report booster.txt", "also an input"),
        ("rows.csv booster.txt -o m.json", "The model comes first"),
        ("absent.txt rows.csv -o m.json", "Cannot read absent.txt"),
    ],
)
def test_a_slip_destroys_nothing(arguments, message, source):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in firmfit("import", arguments, status=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
