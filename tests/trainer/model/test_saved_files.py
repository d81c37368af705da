"""Every later release must open the files in tests/saved whole, and give the answers recorded with them."""

import json
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from pydantic import BaseModel

from firmfit.trainer import Model, Schema
from firmfit.trainer.tasks.registry import TASKS, task_of_head
from saved_models import ANSWERS, FOLDER, RECIPES, answers_to
from support import ROOT, clinic

FORMAT_1 = ["curves", "spread", "trees"]  # its names for the shapes of scorer; "spread" is OWOD


def _content(path):
    return json.loads(path.read_text("utf-8"))


def _saved_models():
    return [Model.load(FOLDER / f"{name}.json") for name in RECIPES]


def _lost(old, new, place=()):
    """The places in `old` that `new` lacks or has changed. A later release may add keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [lost for key in old for lost in _lost(old[key], new.get(key, ...), (*place, key))]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [lost for at in range(len(old)) for lost in _lost(old[at], new[at], (*place, at))]
    return [] if old == new else [place]


@pytest.mark.parametrize("name", RECIPES)
def test_a_file_opens_whole(name, tmp_path):
    old = _content(FOLDER / f"{name}.json")
    assert old.pop("format_version") == 2
    Model.load(FOLDER / f"{name}.json").save(tmp_path / "again.json")
    assert _lost(old, _content(tmp_path / "again.json")) == []


@pytest.mark.parametrize("name", RECIPES)
def test_a_file_gives_its_recorded_fingerprint_and_answers(name):
    recorded = _content(ANSWERS / f"{name}.json")
    answers = answers_to(Model.load(FOLDER / f"{name}.json"), recorded.pop("given"))
    assert answers.pop("float_scores") == pytest.approx(recorded.pop("float_scores"), rel=1e-9)
    assert answers == recorded


def test_every_file_is_tested():
    assert {path.stem for path in FOLDER.glob("*.json")} == set(RECIPES)


def _field(kind, name):
    """Named after the first class that has it, so that a choice counts once for all subclasses."""
    owners = [base for base in kind.__mro__ if name in getattr(base, "model_fields", ())]
    return f"{owners[-1].__name__}.{name}"


def _possible(annotation, found, field=""):
    """Add to `found` each class that a file can hold there, and each choice of its fields."""
    if get_origin(annotation) is Literal:
        found.update(f"{field} = {choice}" for choice in get_args(annotation))
    elif not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        for inner in get_args(annotation):
            _possible(inner, found, field)
    elif annotation.__name__ not in found:
        found.add(annotation.__name__)
        for name, info in annotation.model_fields.items():
            _possible(info.annotation, found, _field(annotation, name))
    return found


def _held(part, field=""):
    """The same names, for what this part of a model does hold."""
    if isinstance(part, BaseModel):
        yield type(part).__name__
        for name in type(part).model_fields:
            yield from _held(getattr(part, name), _field(type(part), name))
    elif isinstance(part, tuple):
        for item in part:
            yield from _held(item, field)
    elif isinstance(part, str):
        yield f"{field} = {part}"


def test_every_part_that_a_file_can_hold_is_in_one():
    """For a new scorer, head, stage, pool or the like, add a recipe to tests/saved_models.py and run that."""
    possible = _possible(Model, set())
    assert {"Blend", "IntegerValueHead", "Alarm", "Feature.pool = beats"} <= possible
    assert possible - set(_held(tuple(_saved_models()))) == set()


def test_every_task_has_a_file():
    assert {task_of_head(model.head).name for model in _saved_models()} == set(TASKS)


@pytest.mark.parametrize("shape", FORMAT_1)
def test_a_file_of_format_1_gives_the_answers_that_a_device_gave(shape):
    saved = _content(ROOT / "tests/saved/answers.json")[shape]
    model = Model.load(ROOT / f"tests/saved/{shape}.json")
    results = model.reference(np.array(saved["records"]))
    assert f"{model.fingerprint:08X}" == saved["fingerprint"]
    assert np.array([results.score, results.label, results.flags]).T.tolist() == saved["answers"]
    assert len(model.predict(clinic())) == 300


@pytest.mark.parametrize("shape", FORMAT_1)
def test_a_file_of_format_1_is_written_back_with_all_that_it_held(shape, tmp_path):
    path = ROOT / f"tests/saved/{shape}.json"
    Model.load(path).save(tmp_path / "again.json")
    old, new = _content(path), _content(tmp_path / "again.json")
    assert (old.pop("format_version"), new["format_version"]) == (1, 2)
    for form in new, new["integer"]:
        form |= form["head"]  # format 1 holds the head's fields beside the scorer
        form["scorer"]["shape"] = form["scorer"]["shape"].replace("owod", "spread")
    assert _lost(old, new) == []
    assert Model.load(tmp_path / "again.json") == Model.load(path)


def test_the_saved_schema_opens_whole():
    rules = Schema.load(ROOT / "tests/saved/schema.toml").columns
    assert rules["sodium"].model_dump() == {
        "kind": "number", "unit": "mEq/L", "range": (100, 180), "resolution": 1, "missing": (0, "haemolysed"),
        "required": True, "out_of_range": "missing", "direction": None, "target": 130, "acceptable": 145,
    }  # fmt: skip
    assert (rules["ward"].kind, rules["balance"].kind) == ("category", "ignore")
