"""A model's file is refused if it is damaged, and opens if it was only written another way."""

import json

import numpy as np
import pytest

from firmfit.codegen.header import header
from firmfit.trainer import Model
from firmfit.trainer.errors import InputError
from firmfit.trainer.evaluation.predictions import predict
from json_numbers import changed, places
from support import ROOT, clinic

FORMAT_1 = ["curves", "spread", "trees"]  # the files in tests/saved


def _load(content, folder):
    (folder / "m.json").write_text(json.dumps(content))
    return Model.load(folder / "m.json")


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
        (lambda m: m["head"]["labels"].update(result_names=[1, 0]), "contradict"),
        (lambda m: m["head"]["labels"].update(result_names=[1, 1]), "contradict"),
        (lambda m: m["head"]["labels"].update(result_names=["well", 0]), "contradict"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(models, tmp_path, damage, cause):
    models["additive"].save(tmp_path / "m.json")
    content = json.loads((tmp_path / "m.json").read_text())
    damage(content)
    with pytest.raises(InputError, match=cause):
        _load(content, tmp_path)


def _sample(items, count):
    return [items[index] for index in np.random.default_rng(0).permutation(len(items))[:count]]


@pytest.mark.parametrize("shape", FORMAT_1)
def test_any_change_to_the_integer_part_is_refused(shape, tmp_path):
    content = json.loads((ROOT / f"tests/saved/{shape}.json").read_text())
    integers = list(places(content["integer"], ("integer",)))
    in_tables = [place for place in integers if "table" in place]
    others = [place for place in integers if "table" not in place]
    for place in others + _sample(in_tables, 20):
        with pytest.raises(InputError, match="not a usable firmfit model"):
            _load(changed(content, place, lambda number: number + 1), tmp_path)
    content["integer"]["calibration"] = None
    with pytest.raises(InputError, match="integer calibration does not follow from the float model"):
        _load(content, tmp_path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", FORMAT_1)
def test_a_huge_number_anywhere_is_refused_or_harmless(shape, tmp_path):
    content, rows = json.loads((ROOT / f"tests/saved/{shape}.json").read_text()), clinic(20)
    wanted = _load(content, tmp_path).results(rows).label
    for place in _sample([place for place in places(content) if place[0] != "integer"], 200):
        try:
            model = _load(changed(content, place, lambda _: 1e308), tmp_path)
        except InputError:
            continue
        assert list(model.results(rows).label) == list(wanted), place
        assert "inf " not in header(model), place
        predict(model, rows, explain=True)  # an overflow would warn, which is an error here


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_loads(models, tmp_path, encoding):
    models["rank"].save(tmp_path / "m.json")
    text = json.dumps(json.loads((tmp_path / "m.json").read_text()), indent=4)
    (tmp_path / "m.json").write_text(text, encoding, newline="\r\n")
    assert Model.load(tmp_path / "m.json").fingerprint == models["rank"].fingerprint


def _reordered(content, order):
    if isinstance(content, dict):
        return {key: _reordered(content[key], order) for key in order(content)}
    return [_reordered(item, order) for item in content] if isinstance(content, list) else content


@pytest.mark.parametrize("order", [sorted, reversed])
@pytest.mark.parametrize("shape", FORMAT_1)
def test_a_file_with_its_keys_in_another_order_opens(shape, order, tmp_path):
    path = ROOT / f"tests/saved/{shape}.json"
    reordered = _load(_reordered(json.loads(path.read_text()), order), tmp_path)
    assert header(reordered) == header(Model.load(path))
