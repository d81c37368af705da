"""train --max-false-alarms and tune, from the command line."""

import numpy as np
import pandas as pd
import pytest

from firmfit import trainer
from firmfit.codegen.interface import interface_of
from firmfit.trainer import Model
from firmfit.trainer.errors import InputError
from support import clinic, firmfit, pressures, triage
from watched_models import level_model, row_model, rows, samples

TRAIN = "train ward.csv --target ill --method additive --top 1"


def ward(patients=12, seed=0, shift=0, events=6):
    """Synthetic: an hour of each patient at one row in 6 s. An event lasts 10 rows, and lone rows spike as high."""
    random, tables = np.random.default_rng(seed), []
    for patient in range(patients):
        ill = np.zeros(600, dtype=int)
        for start in 50 + 90 * np.arange(events):
            ill[start : start + 10] = 1
        pulse = 70 + shift + 30 * (ill | (random.random(600) < 0.02)) + random.normal(0, 6, 600)
        columns = {
            "patient_id": f"P{patient}",
            "time_s": 6 * np.arange(600),
            "pulse": pulse.round(),
            "ill": ill,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ward")
    ward().to_csv(folder / "ward.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return folder, firmfit(
            TRAIN, "--time time_s --max-false-alarms 1 --refractory 1min -o ward.json --json"
        ).json


@pytest.fixture
def report(trained, monkeypatch):
    """What `train` said, in the folder that holds its ward.csv and ward.json."""
    folder, report = trained
    monkeypatch.chdir(folder)
    return report


def test_the_chosen_point_holds_for_new_patients(report):
    alarm = report["alarm"]
    # One spike in 50 rows is 12 an hour, so no threshold alone will do.
    assert alarm["k"] > 1
    assert (alarm["refractory_results"], alarm["hours"]) == (10, pytest.approx(12))
    [chosen] = [point for point in alarm["trade_off"] if point["chosen"]]
    assert (chosen["events_found"], chosen["threshold"]) == (1, report["threshold"])
    assert not any(warning.startswith("The alarm") for warning in report["warnings"])

    ward(seed=1).to_csv("new.csv", index=False)
    new = firmfit("evaluate ward.json new.csv --json --report new.html").json["alarm"]
    assert (new["events"], new["intervals_over"], len(new["each"])) == (72, "subject", 12)
    assert new["found"] >= 70
    assert new["metrics"]["false_alarms_per_hour"] <= 1
    assert (
        firmfit("predict ward.json new.csv --integer").csv.alarm.sum() == new["found"] + new["false_alarms"]
    )


def test_labels_that_are_noise_are_not_found_by_an_alarm_that_stays_on(report):
    ward().assign(pulse=ward(events=0).pulse).to_csv("noise.csv", index=False)
    run = firmfit(TRAIN.replace("ward", "noise"), "--time time_s --max-false-alarms 3 -o noise.json --json")
    assert run.json["alarm"]["metrics"]["events_found"] < 0.35


def test_too_few_hours_are_named(report):
    run = firmfit(TRAIN, "--rate 1 --drop time_s --alarm 3/4 --max-false-alarms 0.5 -o short.json")
    assert (
        "2 hours are too few to support a rate of 0.5 false alarms an hour, which takes at least 6."
        in run.stdout
    )
    assert "The alarm is raised when 3 of the last 4 rows" in run.stdout


def test_retraining_keeps_the_alarm_and_its_rate(report):
    ward(seed=2).to_csv("again.csv", index=False)
    again = firmfit(
        "train again.csv --target ill --method additive --like ward.json -o again.json --json"
    ).json
    assert again["alarm"]["refractory_seconds"] == pytest.approx(60, abs=0.1)
    assert again["alarm"]["metrics"]["false_alarms_per_hour"] <= 1
    plain = firmfit(
        "train again.csv --target ill --method rank --like ward.json --alarm none -o again.json --json"
    )
    assert plain.json["alarm"] is None


@pytest.mark.parametrize("labels", ["zeros", "absent", "blank"])
def test_a_patient_without_events_gets_a_threshold_of_their_own(report, labels):
    own = ward(5, seed=3, shift=20, events=0).assign(patient_id="P", time_s=lambda table: 6 * table.index)
    own = {"zeros": own, "absent": own.drop(columns="ill"), "blank": own.assign(ill=None)}[labels]
    own.to_csv("own.csv", index=False)
    tuned = firmfit("tune ward.json own.csv --max-false-alarms 1 -o own.json --json").json
    assert tuned["before"]["alarms"]["false_alarms"] > 20
    assert tuned["alarms"]["false_alarms"] <= 4
    assert tuned["alarm"] == tuned["before"]["alarm"]
    old, new = Model.load("ward.json"), Model.load("own.json")
    assert (new.scorer, interface_of(new).id) == (old.scorer, interface_of(old).id)
    assert new.fingerprint != old.fingerprint
    assert set(new.origin.metrics) == {"auc", "no_result"}


def test_a_calm_patients_threshold_falls_only_with_enough_hours():
    calm = pd.DataFrame({"level": np.tile([10, 20, 12, 30, 11, 14], 600)})
    calm.loc[::600, "level"] = [35, 36, 37, 38, 39, 40]
    # In an hour, two false alarms here are three to be expected. So only the two highest peaks may raise one.
    tuned = trainer.tune(row_model(), calm, rate=1, max_false_alarms=3)
    assert tuned.model.head.threshold == pytest.approx((38.5 - 50) / 10, abs=0.01)
    short = trainer.tune(row_model(), calm[:60], rate=1, max_false_alarms=3)
    assert short.model.head.threshold == 0
    assert any("not lowered" in warning for warning in short.warnings)


def test_a_patients_raw_samples_need_no_labels():
    calm_then_restless = ("-" * 20 + "---+" * 5) * 200
    restless = samples(calm_then_restless, " " * 8000).drop(columns="event").replace({"level": {100: 70}})
    tuned = trainer.tune(level_model("1/1"), restless, max_false_alarms=5)
    assert (tuned.before.alarms.false_alarms, tuned.after.alarms.false_alarms) == (200, 0)


def test_a_probability_becomes_the_threshold(folder):
    tuned = firmfit("tune heart.json --probability 0.2 -o heart.json --json").json
    assert tuned["probability"] == pytest.approx(0.2)
    predicted = firmfit("predict heart.json clinic.csv").csv
    assert ((predicted.probability > 0.2) == predicted.label).all()
    assert 0 < predicted.label.sum() < len(predicted)


def test_a_recall_becomes_the_threshold():
    table = pd.DataFrame({"level": [*range(1, 40, 2), *range(2, 40, 2)], "event": [0] * 20 + [1] * 19})
    # A new positive falls below the second lowest of 19 with a chance of 2 in 20.
    tuned = trainer.tune(row_model(), table, min_recall=0.9)
    assert tuned.model.predict(pd.DataFrame({"level": [3, 4]}), integer=True).tolist() == [0, 1]


def test_events_let_tune_choose_k_and_n():
    table = rows("-+---+++--" * 30, ".....EEE.." * 30)
    tuned = trainer.tune(row_model(), table, rate=0.1, max_false_alarms=2)
    assert (tuned.model.alarm.needed, tuned.after.alarms.found, tuned.after.alarms.false_alarms) == (2, 30, 0)
    assert trainer.evaluate(tuned.model, table).alarms.figures.hours == pytest.approx(300 * 10 / 3600)


def test_named_classes_raise_the_alarm(folder):
    table = triage()
    table.to_csv("triage.csv", index=False)
    train = "train triage.csv --target level --method additive --top 2 --alarm 1/1 -o triage.json"
    assert '--alarm-on. They are "home", "observe", "urgent"' in firmfit(train, status=2).stderr
    report = firmfit(train, "--alarm-on URGENT,observe --json").json["alarm"]
    is_event = table.level != "home"
    begins = is_event & ~is_event.shift(fill_value=False)
    assert (report["raised_by"], report["events"]) == (["observe", "urgent"], begins.sum())
    predicted = firmfit("predict triage.json triage.csv").csv
    assert ((predicted.label != "home") == predicted.alarm_state.isin(["raised", "on"])).all()


def test_a_signal_models_alarm_is_chosen_on_all_its_windows():
    random, recordings, labels = np.random.default_rng(0), [], []
    for _ in range(8):
        label = (np.arange(2000) % 200 < 12).astype(int)
        recordings.append((random.normal(0, 10, 2000) * (1 + 9 * label)).round())
        labels.append(label)
    study = trainer.load_recordings(recordings, labels, group=np.arange(8), rate=2, window=16, hop=8)
    trained = trainer.train(study, method="additive", top=1, max_false_alarms=2, refractory="9s")
    figures = trained.alarm.figures
    assert (figures.events, figures.hours) == (80, pytest.approx(8000 / 3600))
    assert trained.model.alarm.refractory == 3  # hops of 4 s
    assert figures.found >= 78
    assert figures.false_alarms <= 4
    with pytest.raises(InputError, match="For seconds, write 7s"):
        trainer.tune(trained.model, refractory=7)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("tune heart.json", "Say what to change"),
        ("tune heart.json --alarm 4/3", '"4/3" is not'),
        ("tune heart.json --alarm 3", "K/N, as in 3/5"),
        ("tune heart.json --alarm 3/256", "limit of 255"),
        ("tune heart.json --refractory 30s", "no known, fixed rate"),
        ("tune heart.json --refractory soon", 'not "soon"'),
        ("tune heart.json --refractory 1,500s --rate 1", "thousands or decimals"),
        ("tune heart.json --refractory 5s --rate 0", "--rate"),
        ("tune heart.json --refractory 999999h --rate 50", "the limit is"),
        ("tune heart.json --alarm 1/1 --alarm-on 0", "the positive one raises"),
        ("tune heart.json --probability 30", "below 1"),
        ("tune heart.json --min-recall 0.9", "Give DATA"),
        ("tune heart.json clinic.csv --probability 0.3 --min-recall 0.9", "Give only one"),
        ("tune heart.json clinic.csv --max-false-alarms 1", "nothing says how long these rows last"),
        ("tune heart.json clinic.csv --max-false-alarms 0 --rate 1", "above 0"),
        ("tune heart.json well.csv --min-recall 0.9", "needs positive labels"),
        ("train clinic.csv --target died --rate 1 --max-false-alarms 1 --min-recall 0.9", "Give only one"),
        ("train clinic.csv --target died --alarm 2/3 --time age", "runs backwards"),
        ("train clinic.csv --target died --interval age", "Give --alarm"),
        ("train pressures.csv --target systolic --alarm 2/3", "estimates a value"),
    ],
)
def test_refusals_name_their_cause(folder, command, cause):
    pressures().to_csv("pressures.csv", index=False)
    clinic().query("died == 0").to_csv("well.csv", index=False)
    assert cause in firmfit(command, "-o out.json", status=2).stderr
    assert not (folder / "out.json").exists()
