"""Model files: telling them apart, damage, and matching their columns and classes to a table's."""

import io
import json
import pickle
import re
import subprocess
import sys
import zipfile

import joblib
import numpy as np
import pytest
from lightgbm import LGBMClassifier
from xgboost import XGBClassifier

from firmfit.trainer import evaluate, import_model
from firmfit.trainer.errors import InputError, ToolError
from firmfit.trainer.importing.files.recognising import MAX_FILE_BYTES, read_member
from onnx_graphs import pytorch, skl2onnx
from support import clinic, triage

NUMBERS = ["age", "sodium", "creatinine"]
TABLE = clinic(400)[[*NUMBERS, "died"]]
X = TABLE[NUMBERS]


def xgboost_fit(rows, y, **settings):
    settings = {"n_estimators": 10, "max_depth": 3, "n_jobs": 1, "enable_categorical": True} | settings
    return XGBClassifier(**settings).fit(rows, y)


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    xgboost_fit(X, TABLE.died).save_model(path := tmp_path_factory.mktemp("files") / "named.json")
    return path


@pytest.fixture(scope="module")
def nameless(tmp_path_factory):
    xgboost_fit(X.to_numpy(), TABLE.died).save_model(path := tmp_path_factory.mktemp("files") / "bare.json")
    return path


@pytest.fixture(scope="module")
def contents():
    """Small files of each kind, with categories where it can have them."""
    table = triage().astype({"ward": "category", "level": "category"})
    rows, y = table[[*NUMBERS, "ward"]], table.level.cat.codes
    booster = xgboost_fit(rows, y, n_estimators=1).get_booster()
    vectors = xgboost_fit(rows[NUMBERS], y, n_estimators=1, multi_strategy="multi_output_tree").get_booster()
    lightgbm = LGBMClassifier(n_estimators=2, num_leaves=6, verbose=-1, n_jobs=1, min_data_per_group=5)
    return {
        "json": bytes(booster.save_raw("json")),
        "ubj": bytes(booster.save_raw("ubj")),
        "vectors": bytes(vectors.save_raw("json")),
        "text": lightgbm.fit(rows, y).booster_.model_to_string().encode(),
        "pytorch": pytorch(X, 1, "Sigmoid", batch=None).SerializeToString(),
        "skl2onnx": skl2onnx(X, ["a", "b"]).SerializeToString(),
    }


KINDS = ["json", "ubj", "vectors", "text", "pytorch", "skl2onnx"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_that_is_cut_short_is_refused_in_silence(kind, contents, tmp_path, capfd):
    data, path = contents[kind], tmp_path / "model"
    for length in np.linspace(30, len(data) - 2, 100).astype(int):
        path.write_bytes(data[:length])
        with pytest.raises(InputError, match="cut short or damaged"):
            read_member(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_changed_byte_or_number_never_crashes_the_library(kind, contents, tmp_path, capfd):
    data, path, random = contents[kind], tmp_path / "model", np.random.default_rng(0)
    places = [(at, at + 1, random.bytes(1)) for at in random.integers(len(data), size=80)]
    if kind in ("json", "vectors", "text"):
        numbers = [found.span() for found in re.finditer(rb"-?\d+", data.partition(b"end of trees")[0])]
        places += [
            (*span, random.choice([b"0", b"-1", b"3", b"99999"])) for span in random.choice(numbers, 120)
        ]
    refused = 0
    for start, end, other in places:
        path.write_bytes(data[:start] + other + data[end:])
        try:
            member = read_member(path)
        except InputError:
            refused += 1
        else:
            assert len(member.scores(np.ones((5, member.width)))) == 5
    assert 0 < refused < len(places)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("sum_hessian", None, "damaged"),
        ("leaf_weights", None, "supported from its version 3.2"),  # older versions leave it out
        ("id", 7, "damaged"),
        ("left_children", [0] * 15, "damaged"),
        ("parents", [], "damaged"),
    ],
)
def test_the_damage_that_is_known_to_crash_xgboost(key, value, message, contents, tmp_path):
    content = json.loads(contents["vectors"])
    tree = content["learner"]["gradient_booster"]["model"]["trees"][0]
    del tree[key]
    if value is not None:
        tree[key] = value
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        read_member(tmp_path / "model.json")


@pytest.mark.parametrize("kind", ["json", "text"])
def test_a_file_that_went_through_a_windows_editor(kind, contents, tmp_path):
    """LightGBM itself aborts on this one, as the sizes of its trees no longer hold."""
    text = contents[kind].decode()
    (tmp_path / "plain").write_bytes(contents[kind])
    edited = json.dumps(json.loads(text), indent=2) if kind == "json" else text
    (tmp_path / "edited").write_text(edited, "utf-8-sig", newline="\r\n")
    models = [import_model(tmp_path / name, triage()).model for name in ("plain", "edited")]
    assert models[0].fingerprint == models[1].fingerprint


class Trap:
    def __reduce__(self):
        return pytest.fail, ("it was unpickled",)


def zipped(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, pickle.dumps(Trap()))
    return buffer.getvalue()


def compressed():
    joblib.dump(Trap(), buffer := io.BytesIO(), compress=3)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (pickle.dumps(Trap()), "is a pickle or a joblib file.*Model.from_estimator"),
        (pickle.dumps(Trap(), protocol=0), "is a pickle"),
        (compressed(), "is compressed.*joblib"),
        (zipped("archive/data.pkl"), "is a PyTorch file.*torch.onnx.export"),
        (zipped("metadata.json"), "is a Keras"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "is a Keras or HDF5 file"),
        (b'{\n "format_version": 2}', "is a firmfit model already"),
        (TABLE.to_csv().encode(), "looks like a table.*The model comes first"),
        (TABLE.to_parquet(), "looks like a table"),
        (b'{"layers": [1, 2],\n"other": [3, 4]}', "is not a model that firmfit knows"),
        (bytes(range(255, 0, -1)), "is not a model that firmfit knows"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_foreign_file_is_named(content, message, tmp_path):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(InputError, match=f"model.json {message}"):
        import_model(tmp_path / "model.json", X)


def test_the_libraries_other_outputs_point_to_save_model(tmp_path):
    booster, path = xgboost_fit(X, TABLE.died).get_booster(), tmp_path / "dump"
    lightgbm = LGBMClassifier(n_estimators=1, verbose=-1, n_jobs=1).fit(X, TABLE.died).booster_
    for write in (
        lambda: booster.dump_model(path),
        lambda: booster.dump_model(path, dump_format="json"),
        lambda: path.write_text(booster.save_config()),
        lambda: path.write_text(json.dumps(lightgbm.dump_model())),
    ):
        write()
        with pytest.raises(InputError, match=r"with save_model\("):
            import_model(path, X)


def test_a_huge_file_is_not_read(tmp_path):
    with (tmp_path / "model.onnx").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 128 MiB"):
        import_model(tmp_path / "model.onnx", X)


@pytest.mark.parametrize(
    ("kind", "module", "extra"),
    [("ubj", "xgboost", "xgboost"), ("text", "lightgbm", "lightgbm"), ("pytorch", "onnxruntime", "onnx")],
)
def test_a_missing_library_is_named_with_its_pip_command(
    kind, module, extra, contents, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / "model").write_bytes(contents[kind])
    with pytest.raises(InputError, match=rf'needs {module}.*pip install "firmfit\[{extra}\]"'):
        import_model(tmp_path / "model", X)


def test_a_library_that_lacks_openmp_is_no_traceback(contents, tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text('import ctypes; ctypes.CDLL("./absent/libgomp.so.1")')
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm")
    (tmp_path / "model").write_bytes(contents["text"])
    with pytest.raises(ToolError, match=r"does not load.*libgomp1"):
        import_model(tmp_path / "model", X)


def test_no_library_is_imported_before_its_file_is_seen():
    code = "import sys; from firmfit.trainer import import_model; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"xgboost", "lightgbm", "onnx", "onnxruntime"} & set(modules.split())


def test_columns_go_by_order_only_where_that_is_plain(named, nameless):
    wanted = import_model(named, TABLE).model.fingerprint
    imported = import_model(nameless, TABLE.assign(id=1), target="died", drop=["id"])
    assert imported.model.fingerprint == wanted
    assert 'in order: "age", "sodium", "creatinine"' in imported.notes[0]
    assert (
        import_model(nameless, TABLE.iloc[:, ::-1], features=["age,sodium", "creatinine"]).model.fingerprint
        == wanted
    )
    for table, options, message in [
        (TABLE, {}, "takes 3 columns by their order.* offers 4.*--target"),
        (TABLE.drop(columns="age"), {"target": "died"}, "offers 2"),
        (TABLE, {"features": ["age"]}, "--features names 1"),
    ]:
        with pytest.raises(InputError, match=message):
            import_model(nameless, table, **options)


def test_columns_in_a_wrong_order_get_a_warning(nameless):
    assert not import_model(nameless, TABLE, target="died").warnings
    shuffled = TABLE.assign(age=TABLE.age.to_numpy()[::-1])[["sodium", "creatinine", "age", "died"]]
    assert "does not predict the target" in import_model(nameless, shuffled, target="died").warnings[0]


def test_named_columns(named):
    renamed = TABLE.rename(columns={"age": "years"})
    assert import_model(named, renamed, features=["years,sodium,creatinine"]).model.inputs[0].name == "years"
    for table, options, message in [
        (renamed, {}, 'no column "age".*--features'),
        (TABLE, {"features": ["sodium,age,creatinine"]}, '"sodium" where the model has "age"'),
        (TABLE, {"target": "age"}, 'takes "age" as an input'),
        (TABLE.assign(age=clinic(400).ward), {}, '"age" holds text.*encoded as it was in training'),
        (TABLE.assign(age=TABLE.age.astype(str).mask(X.index == 6, "7O")), {}, 'row 7, column "age": "7O"'),
        (TABLE, {"task": "regression"}, "task is binary, not regression"),
    ]:
        with pytest.raises(InputError, match=message):
            import_model(named, table, **options)


@pytest.mark.parametrize("labels", [(0, 1), (1, 2), ("alive", "dead"), ("survived", "died"), (False, True)])
def test_classes_get_the_targets_labels(labels, named):
    table = TABLE.assign(died=TABLE.died.map(dict(enumerate(labels))))
    model = import_model(named, table, target="died", positive=labels[1]).model
    assert list(model.predict(X)) == [labels[at] for at in xgboost_fit(X, TABLE.died).predict(X)]
    assert evaluate(model, table).overall.metrics["auc"].value > 0.85


def test_labels_that_the_answers_do_not_settle_are_asked_for(named):
    noisy = (TABLE.died ^ (X.index % 5 < 2)).astype(int)
    table = TABLE.assign(died=noisy.map({0: "survived", 1: "died"}))
    assert import_model(
        named, table, target="died", classes="survived, died", positive="died"
    ).model.head.labels.positives == ("died",)
    for rows, options, message in [
        (table, {}, 'The best fit is --classes "survived,died"'),
        (table[noisy == 1], {}, "has 2 classes, which its file only numbers"),
        (table.assign(died=X.index % 3), {}, "If it pools some labels"),
        (table, {"classes": ["no", "yes"]}, 'classes are "no", "yes"'),
        (table, {"classes": ["a", "b", "c"]}, "needs 2 different labels"),
    ]:
        with pytest.raises(InputError, match=message):
            import_model(named, rows, target="died", **options)


def test_three_labels_in_an_order_of_their_own(tmp_path):
    table, order = triage(600)[[*NUMBERS, "level"]], ["observe", "urgent", "home"]
    source = xgboost_fit(table[NUMBERS], table.level.map(order.index), n_estimators=30, max_depth=5)
    source.save_model(tmp_path / "model.ubj")
    model = import_model(tmp_path / "model.ubj", table, target="level").model
    assert list(model.predict(table)) == [order[at] for at in source.predict(table[NUMBERS])]
