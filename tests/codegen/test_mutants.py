"""Any mistake in a header that changes some result makes verify fail. Here a seeded part of them is tried."""

import re

import pytest

from firmfit.codegen.header import header
from firmfit.host_tools import verify
from mutants import assert_each_kind_is_caught, mutants
from random_models import SHAPES, random_model
from support import need

# Three field types, sparse categories, a missing code, a required input and out_of_range = missing.
KINDS, SEED = [1, 5, 6, 10, 3], 2


def _on_stored_answers(text, mutant):
    """Most of a header's numbers are the self-test's, and a wrong one fails at once."""
    return text.index("random_questions[]") < mutant.start < text.rindex("random_self_test(")


@pytest.mark.sweep
@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("shape", SHAPES)
def test_no_mutant_that_changes_a_result_survives(tmp_path, shape, optimize):
    need("gcc")
    model = random_model(shape, KINDS, SEED)
    text = header(model, optimize)
    candidates = [mutant for mutant in mutants(text) if not _on_stored_answers(text, mutant)]
    # Any other fault is a failure to compile.
    assert_each_kind_is_caught(
        model,
        text,
        candidates,
        tmp_path,
        records=5000,
        counts=lambda found: found.fault in ("firmware", "model"),
    )


def _problems(model, folder, optimize, pattern, replacement):
    text, count = re.subn(pattern, replacement, header(model, optimize), count=1)
    assert count == 1
    (folder / "heart.h").write_text(text)
    found = verify(model, board="native", header=folder / "heart.h")
    assert (found.fault, found.status) == ("firmware", 1)
    return " ".join(message for _, message in found.problems)


@pytest.mark.parametrize(
    ("pattern", "replacement", "named"),
    [
        (r"(?s)int16_t age;(.*?)int16_t sodium;", r"int16_t sodium;\1int16_t age;", "the place of heart_input_t."),
        (r"int16_t age;", "uint16_t age;", "the type of heart_input_t.age"),
        (r"int32_t score;", "uint32_t score;", "the type of heart_result_t.score"),
        (r"    HEART_SMOKER_MISSING, \\\n", "", " in HEART_INPUT_MISSING"),
        ("HEART_POSITIVE = 2", "HEART_POSITIVE = 1", "HEART_POSITIVE"),
        ("HEART_WARD_EAST 0", "HEART_WARD_EAST 1", "HEART_WARD_EAST"),
        ("HEART_WARD_EAST 0", "HEART_WARD_EAST 0u", "HEART_WARD_EAST"),
        ("HEART_AGE_MISSING .*", "HEART_AGE_MISSING 1", "HEART_AGE_MISSING"),
        ("HEART_AGE_INDEX 0u", "HEART_AGE_INDEX 1u", "HEART_AGE_INDEX"),
        ('HEART_POSITIVE_NAME "1"', 'HEART_POSITIVE_NAME "0"', "HEART_POSITIVE_NAME"),
        ("#define HEART_BIAS ", "#define HEART_BIAS 1 + ", "HEART_BIAS"),
        ("input < HEART_INPUT_COUNT", "input <= HEART_INPUT_COUNT", "an index that is no input's"),
        ("input < HEART_INPUT_COUNT", "(input &= 0xFFFFu) < HEART_INPUT_COUNT", "an index that is no input's"),
    ],
)  # fmt: skip
def test_a_mistake_that_only_applications_meet_is_named(models, tmp_path, pattern, replacement, named):
    assert named in _problems(models["additive"], tmp_path, "size", pattern, replacement)


def test_a_label_that_is_never_set_is_not_right_by_luck(models, tmp_path):
    dropped = r"result.label = \(uint8_t\)HEART_NO_RESULT;", ""
    assert "differs from the reference" in _problems(models["owod"], tmp_path, "size", *dropped)


@pytest.mark.parametrize("method", ["additive", "owod", "forest"])
@pytest.mark.parametrize("field", ["sodium", "smoker"])
def test_a_field_that_is_read_through_a_byte_fails(models, tmp_path, method, field):
    """Every valid value fits a byte, so only one such as 393, which reads as 137, shows it."""
    mistake = rf"(\(uint16_t\))?in->{field}\)", f"(uint8_t)in->{field})"
    assert "differs from the reference" in _problems(models[method], tmp_path, "speed", *mistake)
