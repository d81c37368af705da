"""The integer model, its certificate and its file."""

import copy
import json
import math
import operator
import subprocess
import sys
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.sparse import csr_array

from firmfit.codegen.header import header
from firmfit.codegen.vectors import vectors
from firmfit.trainer import (
    Flag,
    Label,
    Model,
    RankLinearClassifier,
    Schema,
    from_coefficients,
    load_dataset,
    train,
)
from firmfit.trainer.errors import InputError
from firmfit.trainer.evaluation.predictions import predict
from firmfit.trainer.inputs.input import Input
from random_models import SHAPES, any_bits, any_model, random_model
from support import ROOT, clinic

SAVED_SHAPES = ["curves", "spread", "trees"]  # as format 1 calls them


@pytest.mark.parametrize("shape", SHAPES)
def test_the_certificate_holds(shape):
    @settings(max_examples=40)
    @given(any_model(shape))
    def check(model):
        records = np.concatenate([any_bits(model, 2000), vectors(model)])
        assert model.largest_error(records, model.reference(records)) <= model.certificate.error
        scores = model.integer.scorer.score(model.locate(records)[0])
        assert np.abs(scores).max() <= model.certificate.peak < 2**31
        assert Model.model_validate_json(model.model_dump_json()).fingerprint == model.fingerprint

    check()


@pytest.mark.parametrize(
    ("shape", "share"),
    [("curves", 0.7), ("trees", 0.3), ("owod", 0.05), ("curves-classes", 0.6), ("curves-value", 0.7)],
)
@pytest.mark.parametrize("seed", range(4))
def test_the_bound_is_not_vacuous(shape, share, seed):
    model = random_model(shape, [1, 3, 5], seed)
    records = any_bits(model, 50_000)
    assert model.largest_error(records, model.reference(records)) >= share * model.certificate.error


@pytest.mark.parametrize("shape", ["curves", "owod"])
def test_what_rounding_adds_is_bounded(shape):
    model, random = random_model(shape, [0, 1, 2], 1), np.random.default_rng(0)
    values = [random.uniform(*input.bounds, 5000) for input in model.inputs]
    rounded, flags = model.decode(model.encode(values)), model.results_of(values).flags
    moved = np.abs(model.scorer.score(values) - model.scorer.score(rounded))[flags == 0]
    assert 0.02 * model.certificate.rounding < moved.max() <= model.certificate.rounding


def _line(values, **schema):
    X = pd.DataFrame({"x": values})
    return from_coefficients(X, {"x": 1.0}, 0, schema=Schema(columns={"x": schema}))


def test_values_beyond_the_type_saturate_and_are_flagged():
    model = _line([100, 20_000])
    asked = pd.DataFrame({"x": [32_767, 32_768, 40_000, -40_000, 65_535, 1e300, np.inf, -np.inf, np.nan]})
    results = model.results(asked, integer=True)
    assert model.inputs[0].bounds == (1, 40_000)
    scores = np.ldexp(results.score, -model.integer.scorer.bits)
    assert scores[:8] == pytest.approx(
        [32_767, 32_768, 40_000, 1, 40_000, 40_000, 40_000, 1], abs=model.certificate.error
    )
    assert list(results.flags) == list(model.results(asked).flags) == [0, 0, 0, 4, 4, 4, 4, 4, 1]


def test_a_negative_reading_of_a_column_that_starts_at_zero_is_flagged():
    assert list(
        _line([0, 30_000], resolution=1).results(pd.DataFrame({"x": [-1, 0]}), integer=True).flags
    ) == [Flag.OUT_OF_RANGE, 0]


def test_halves_round_away_from_zero():
    input = Input(name="x", type="int16", low=-999, high=999, exponent=-2)
    assert list(input.encode(np.array([0.005, -0.005, 0.025, -0.025, 1.005, 0.0049]))) == [
        1,
        -1,
        3,
        -3,
        101,
        0,
    ]


def test_a_real_value_equal_to_the_marker_is_not_missing():
    assert list(_line([-5, 5]).results(pd.DataFrame({"x": [-32768]}), integer=True).flags) == [
        Flag.OUT_OF_RANGE
    ]


def test_missing_codes_and_out_of_range_as_missing():
    model = _line([10, 20, 60], missing=[0, -1], range=[-5, 100], out_of_range="missing")
    for integer in False, True:
        results = model.results(pd.DataFrame({"x": [0, -1, 101, 20]}), integer=integer)
        assert list(results.flags) == [1, 1, 4, 0]
        assert results.score[:3] == pytest.approx([results.score[3]] * 3, rel=1e-3)  # the median, 20


def test_tiny_and_huge_columns_both_keep_their_precision():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "tiny": random.normal(0.002, 0.0002, 400).round(6),
            "huge": random.normal(450_000, 9000, 400).round(),
        }
    )
    y = (X.tiny - 0.002) / 0.0002 + (X.huge - 450_000) / 9000 > 0
    model = Model.from_estimator(RankLinearClassifier().fit(X, y), X)
    floats = model.results(X).score
    integers = np.ldexp(model.results(X, integer=True).score, -model.integer.scorer.bits)
    assert np.abs(integers - floats).max() < 0.002 * np.subtract(*np.percentile(floats, [75, 25]))
    assert list(model.predict(X, integer=True)) == list(model.predict(X))


@pytest.mark.parametrize(
    ("values", "bounds", "exponent"),
    [
        ([113, 148], (70, 190), 0),
        ([0.5, 9.4], (0.1, 19), -1),
        ([0, 2.25], (0, 5), -2),
        ([-3, 4], (-10, 11), 0),
    ],
)
def test_the_valid_range_and_the_resolution(values, bounds, exponent):
    (input,) = _line(values).inputs
    assert (input.bounds, input.exponent) == (bounds, exponent)


def test_no_result_when_more_than_half_are_flagged_or_a_required_one():
    X = pd.DataFrame({name: [10, 20] for name in "abcd"})
    model = from_coefficients(
        X, dict.fromkeys("abcd", 1.0), 0, schema=Schema(columns={"d": {"required": True}})
    )
    asked = pd.DataFrame([[None, 0, 15, 15], [None, 0, 99, 15], [15, 15, 15, None]], columns=list("abcd"))
    for integer in False, True:
        results = model.results(asked, integer=integer)
        assert list(results.label) == [Label.POSITIVE, Label.NO_RESULT, Label.NO_RESULT]
        assert np.isnan(model.probability(results)[1:]).all()


def test_a_tie_is_negative():
    model = from_coefficients(pd.DataFrame({"x": [0, 8]}), {"x": 1.0}, 0, threshold=4)
    assert list(model.predict([[4], [5]])) == list(model.predict([[4], [5]], integer=True)) == [0, 1]


def test_the_devices_probability_follows_the_logistic_curve():
    model = from_coefficients(pd.DataFrame({"x": [-6.01, 6]}), {"x": 1.0}, 0.5, logistic=True)
    x = np.linspace(-15, 15, 301)
    wanted = [1 / (1 + math.exp(-value - 0.5)) for value in x]
    assert model.probability(model.results(x[:, np.newaxis], integer=True)) == pytest.approx(
        wanted, abs=0.004
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda m: m.update(format_version=3), "format_version is 3"),
        (lambda m: m.pop("inputs"), "inputs: Field required"),
        (lambda m: m["inputs"].pop(), "one term per input"),
        (
            lambda m: m["head"].update(threshold=m["head"]["threshold"] + 1),
            "integer threshold does not follow",
        ),
        (lambda m: m["integer"]["scorer"].update(bias=2**31 - 9), "overflow"),
        (lambda m: m["inputs"][0].update(high=2**20), "do not fit int16"),
        (lambda m: m["scorer"]["terms"].reverse(), "does not match"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(models, tmp_path, damage, cause):
    models["additive"].save(tmp_path / "m.json")
    content = json.loads((tmp_path / "m.json").read_text())
    damage(content)
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        Model.load(tmp_path / "m.json")


def _numbers(content, path=()):
    """The place of every number in a model file's content."""
    if isinstance(content, dict | list):
        for key in content if isinstance(content, dict) else range(len(content)):
            yield from _numbers(content[key], (*path, key))
    elif type(content) in (int, float):
        yield path


def _changed(content, path, change):
    content = copy.deepcopy(content)
    holder = reduce(operator.getitem, path[:-1], content)
    holder[path[-1]] = change(holder[path[-1]])
    return json.dumps(content)


def _sample(places, count):
    places = list(places)
    return [places[index] for index in np.random.default_rng(0).permutation(len(places))[:count]]


@pytest.mark.parametrize("shape", SAVED_SHAPES)
def test_any_change_to_the_integer_part_is_refused(shape, tmp_path):
    content = json.loads((ROOT / f"tests/saved/{shape}.json").read_text())
    places = list(_numbers(content["integer"], ("integer",)))
    tables = [place for place in places if "table" in place]
    for place in [*(place for place in places if place not in tables), *_sample(tables, 20)]:
        (tmp_path / "m.json").write_text(_changed(content, place, lambda number: number + 1))
        with pytest.raises(InputError, match="not a usable firmfit model"):
            Model.load(tmp_path / "m.json")
    content["integer"]["calibration"] = None
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="integer calibration does not follow from the float model"):
        Model.load(tmp_path / "m.json")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", SAVED_SHAPES)
def test_a_huge_number_anywhere_is_refused_or_harmless(shape, tmp_path):
    content = json.loads((ROOT / f"tests/saved/{shape}.json").read_text())
    wanted = Model.load(ROOT / f"tests/saved/{shape}.json").results(clinic(20)).label
    for place in _sample(_numbers({key: part for key, part in content.items() if key != "integer"}), 200):
        (tmp_path / "m.json").write_text(_changed(content, place, lambda _: 1e308))
        try:
            model = Model.load(tmp_path / "m.json")
        except InputError:
            continue
        assert list(model.results(clinic(20)).label) == list(wanted), place
        assert "inf " not in header(model), place
        predict(model, clinic(20), explain=True)  # an overflow would warn, which is an error here


@pytest.mark.parametrize("method", ["rank", "additive"])
def test_a_column_that_its_field_cannot_resolve_is_refused_by_name(method):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"age": random.integers(40, 90, 400), "counts": 1e9 + random.normal(0, 5, 400).round(1)}
    )
    table["y"] = random.logistic(size=400) < table.counts - 1e9 - 2
    with pytest.raises(InputError, match='rows differently, because "counts" is rounded'):
        train(load_dataset(table, "y"), method=method)


def test_a_declared_step_may_move_labels_within_its_stated_bound():
    data = load_dataset(clinic(), "died", schema=Schema(columns={"creatinine": {"resolution": 1}}))
    model = train(data, method="rank", top=6).model
    floats, integers = model.results(clinic()), model.results(clinic(), integer=True)
    moved = np.abs(floats.score - model.head.threshold)[floats.label != integers.label]
    assert len(moved) > 3
    assert moved.max() <= model.certificate.error + model.certificate.rounding


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_loads(models, tmp_path, encoding):
    models["rank"].save(tmp_path / "m.json")
    text = json.dumps(json.loads((tmp_path / "m.json").read_text()), indent=4)
    (tmp_path / "m.json").write_text(text, encoding, newline="\r\n")
    assert Model.load(tmp_path / "m.json").fingerprint == models["rank"].fingerprint


def test_a_model_that_cannot_be_certified_is_refused():
    with pytest.raises(InputError, match="do not fit 32 bits"):
        _line([0, 1e9], resolution=0.001)


def test_loading_generating_and_verifying_import_no_scikit_learn(folder):
    code = (
        "import sys; from firmfit.trainer import Model; from firmfit.codegen import generate;"
        "from firmfit.host_tools import verify; m = Model.load('heart.json'); generate(m, 'out');"
        "assert 'pandas' not in sys.modules; assert verify(m, 'clinic.csv', board='native').passed;"
        "assert 'sklearn' not in sys.modules and 'unicorn' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("shape", SAVED_SHAPES)
def test_saved_files_keep_their_bits(shape):
    """Every later release must open these files, and give the answers that a device gave for them."""
    saved = json.loads((ROOT / "tests/saved/answers.json").read_text())[shape]
    model = Model.load(ROOT / f"tests/saved/{shape}.json")
    results = model.reference(np.array(saved["records"]))
    assert f"{model.fingerprint:08X}" == saved["fingerprint"]
    assert np.array([results.score, results.label, results.flags]).T.tolist() == saved["answers"]
    assert len(model.predict(clinic())) == 300


def test_the_saved_schema_opens_whole():
    rules = Schema.load(ROOT / "tests/saved/schema.toml").columns
    assert rules["sodium"].model_dump() == {
        "kind": "number", "unit": "mEq/L", "range": (100, 180), "resolution": 1, "missing": (0, "haemolysed"),
        "required": True, "out_of_range": "missing", "direction": None, "target": 130, "acceptable": 145,
    }  # fmt: skip
    assert (rules["ward"].kind, rules["balance"].kind) == ("category", "ignore")


def _reordered(content, order):
    if isinstance(content, dict):
        return {key: _reordered(content[key], order) for key in order(content)}
    return [_reordered(item, order) for item in content] if isinstance(content, list) else content


@pytest.mark.parametrize("order", [sorted, reversed])
@pytest.mark.parametrize("shape", SAVED_SHAPES)
def test_a_file_with_its_keys_in_another_order_opens(shape, order, tmp_path):
    path = ROOT / f"tests/saved/{shape}.json"
    (tmp_path / "m.json").write_text(json.dumps(_reordered(json.loads(path.read_text()), order)))
    assert header(Model.load(tmp_path / "m.json")) == header(Model.load(path))


def test_a_bare_array_gives_what_the_data_frame_does_or_is_refused():
    table = clinic().drop(columns=["ward", "smoker"])
    X = table.drop(columns="died")
    in_order, reordered = (
        train(load_dataset(table, "died", features=names), method="rank").model
        for names in ("age,creatinine", "creatinine,age")
    )
    for model in in_order, reordered:
        assert list(model.predict(X.to_numpy())) == list(model.predict(X))
    inputs = X[["age", "creatinine"]].to_numpy()
    for form in np.asarray, csr_array:
        assert list(in_order.predict(form(inputs))) == list(in_order.predict(X))
    with pytest.raises(InputError, match="order is unclear"):
        reordered.predict(inputs)


@pytest.mark.parametrize("shape", SAVED_SHAPES)
def test_a_file_of_format_1_is_written_back_with_all_that_it_held(shape, tmp_path):
    def holds(whole, part):
        if isinstance(part, dict):
            return all(key in whole and holds(whole[key], part[key]) for key in part)
        if isinstance(part, list):
            return len(whole) == len(part) and all(map(holds, whole, part))
        return whole == part

    path = ROOT / f"tests/saved/{shape}.json"
    Model.load(path).save(tmp_path / "m.json")
    new, old = json.loads((tmp_path / "m.json").read_text()), json.loads(path.read_text())
    assert (old.pop("format_version"), new["format_version"]) == (1, 2)
    for form in new, new["integer"]:
        form |= form["head"]
        form["scorer"]["shape"] = form["scorer"]["shape"].replace("owod", "spread")
    assert holds(new, old)
    assert Model.load(tmp_path / "m.json") == Model.load(path)
