"""The signals that need no data show the mistakes that a front end is prone to, each by itself."""

import subprocess

import numpy as np
import pytest

from firmfit.codegen.header import header
from firmfit.codegen.stages.front_end.test_signals import test_signals
from firmfit.trainer.signals.tallies import Detector
from mutants import planted
from pushing import application, output_of, script
from support import need
from typical_front_ends import FEW, MAGNITUDE, MORE, X, Y, activity_model, feature, rhythm_model

BEATS = {"detector": Detector(decay=5, rest=9)}
FEATURES = [
    *FEW,
    feature("exceeding", Y, 3, threshold=50),
    feature("size", MAGNITUDE, 2),
    *(feature(pool, X, 1, **BEATS) for pool in ("beats", "shortest", "uneven")),
]
MISTAKES = [
    ("steps > (unsigned)span", "steps >= (unsigned)span"),
    ("axis < low", "axis < low - 1"),
    ("same >= RANDOM_WINDOW", "same > RANDOM_WINDOW"),
    ("if (at < 0) {", "if (at <= 0) {"),
    ("while ((at >= 0) &&", "while ((at > 0) &&"),
    ("&& (*(const uint16_t *)(const void *)&fields", "&& (*(const int16_t *)(const void *)&fields"),
    (", 50u)", ", 49u)"),
    (">= 9u", "> 9u"),
    (" > random_down(random_decay", " >= random_down(random_decay"),
    ("(interval >> 4)", "(interval >> 3)"),
    ("state->clipped = RANDOM_HOPS;", "state->clipped = 1u;"),
]


@pytest.fixture(scope="module")
def right():
    model = activity_model(FEATURES)
    return model, header(model), *script(model, test_signals(model), lambda: 20)


def _is_right(model, text, given, wanted, folder):
    need("gcc")
    (folder / "random.h").write_text(text)
    (folder / "main.c").write_text(application(model, self_test=False))
    subprocess.run(["gcc", "main.c", "-o", "main"], cwd=folder, check=True)
    return np.array_equal(output_of(folder / "main", given), wanted)


def test_the_header_as_generated_is_right(right, tmp_path):
    assert _is_right(*right, tmp_path)


@pytest.mark.parametrize(("old", "new"), MISTAKES)
def test_a_mistake_shows(right, tmp_path, old, new):
    model, text, given, wanted = right
    assert not _is_right(model, planted(text, old, new), given, wanted, tmp_path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("state->skip = 1u;", "state->skip = 0u;"),
        ("at -= 2u;", "at -= 1u;"),
        ("state->skip = at - count;", "state->skip = 0u;"),
        (" * (int)RANDOM_STRIDE", ""),
    ],
)
def test_a_mistake_in_a_stride_shows(tmp_path, old, new):
    model = activity_model(FEW, 100, 50, stride=4)
    given, wanted = script(model, test_signals(model), lambda: 21)
    assert not _is_right(model, planted(header(model), old, new), given, wanted, tmp_path)


def test_a_serial_line_carries_them_in_about_twenty_seconds():
    for model in activity_model(MORE), activity_model(MORE, stride=8), rhythm_model():
        assert sum(map(len, test_signals(model))) < 22_000
