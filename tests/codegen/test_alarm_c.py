"""The alarm's C, as an application uses it."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from alarm_models import RULES, table_model, walker_with_alarm, with_alarm
from compiling import C99, COMPILERS, CXX11, WARNINGS, run
from firmfit.codegen import generate
from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.trainer import from_coefficients
from firmfit.trainer.heads.results import Results
from firmfit.trainer.signals.alarm import AlarmState
from level_models import two_classes
from support import need

SANITISED = ["gcc", "-std=c99", "-fsanitize=undefined,bounds", "-fno-sanitize-recover=all", *WARNINGS]
RESTART = 255  # in place of a label
FOLLOWS = """#include "{p}.h"
int follow_{p}(int label) {{
    static {p}_alarm_t alarm;
    {p}_result_t result = {{0, 0u, 0u}};

    if (label == {restart}) {{ {p}_alarm_init(&alarm); return {p}_self_test(); }}
    result.label = (uint8_t)label;
    return {p}_alarm_update(&alarm, result);
}}
"""
PUSHES = """#include <stdio.h>
#include "random.h"
int main(void) {{
    static random_state_t state;
    static random_sample_t samples[{count}];
    random_result_t result;

    if (fread(samples, sizeof samples, 1, stdin) != 1) {{ return 1; }}
    printf("%d ", random_self_test());
    for (unsigned step = 1u; step <= {count}u; step *= 10u) {{
        unsigned after_each = 0u;

        random_init(&state);
        printf("%d ", random_alarm_state(&state));
        for (unsigned at = 0u; at < {count}u; at += step) {{
            random_push(&state, &samples[at], step, &result);
            after_each += random_alarm_take(&state);
        }}
        printf("%u %u %d ", after_each, random_alarm_take(&state), random_alarm_state(&state));
    }}
    state.alarm.raised = ~0u - 1u;
    random_push(&state, samples, {count}u, &result);
    printf("%d", random_alarm_take(&state) == ~0u);
    return 0;
}}
"""


def _output_of_main(folder, given):
    run(*SANITISED, "main.c", "-o", "main", cwd=folder)
    return subprocess.run([folder / "main"], input=given.tobytes(), stdout=subprocess.PIPE, check=True).stdout


@pytest.fixture(scope="module")
def every_rule(tmp_path_factory):
    """A folder in which all.c follows results with a model for each rule."""
    folder = tmp_path_factory.mktemp("alarms")
    models = [table_model(*rule) for rule in RULES]
    models.append(table_model(2, 3, 5, shape="curves-classes", labels=(1, 3)))
    models = [model.model_copy(update={"name": f"m{index}"}) for index, model in enumerate(models)]
    for model in models:
        generate(model, folder)
    (folder / "all.c").write_text("".join(FOLLOWS.format(p=model.name, restart=RESTART) for model in models))
    return folder, models


def test_every_form_equals_the_reference_on_random_results(every_rule):
    need("gcc")
    (folder, models), random = every_rule, np.random.default_rng(0)
    calls = "".join(f"putchar(follow_{model.name}(label));" for model in models)
    main = f"int main(void) {{ int label; while ((label = getchar()) != EOF) {{ {calls} }} return 0; }}"
    (folder / "main.c").write_text(f'#include <stdio.h>\n#include "all.c"\n{main}\n')
    runs = [
        np.concatenate([random.choice(4, 400, p=random.dirichlet([0.2] * 4)) for _ in range(length)])
        for length in [1] * 30 + [400]
    ]
    runs.append(np.repeat([2, 0, 1, 2], 300))
    sent = np.concatenate([[RESTART, *each] for each in runs]).astype(np.uint8)
    given = np.frombuffer(_output_of_main(folder, sent), np.uint8).reshape(len(sent), -1)
    is_result = sent != RESTART
    labels, restarts = sent[is_result].astype(np.int64), np.roll(~is_result, 1)[is_result]
    assert given[~is_result].all()  # the self-tests
    for model, states in zip(models, given[is_result].T, strict=True):
        wanted = model.alarm_states(Results(labels, labels, sent[is_result]), restarts)
        assert np.array_equal(states, wanted), model.alarm
        assert AlarmState.RAISED in wanted


@pytest.mark.parametrize(("compiler", "language"), [("avr", C99), ("cortex-m0", CXX11), ("clang", CXX11)])
def test_no_warning(every_rule, compiler, language):
    need(COMPILERS[compiler][0])
    folder, _ = every_rule
    generate(walker_with_alarm(9, 17, 40), folder)
    options = [*language, *WARNINGS, "-fsyntax-only", "-include", "random.h"]
    run(*COMPILERS[compiler], *options, "all.c", cwd=folder)


def test_each_alarm_is_taken_once_however_many_windows_end_in_a_push(tmp_path):
    need("gcc")
    model, count = with_alarm(two_classes(), 2, 3, 4), 10_000
    samples = np.random.default_rng(0).integers(1200, size=(count, 1))
    states = model.alarm_states(model.window_results(model.front_end.windows([samples]), integer=True))
    alarms = np.count_nonzero(states == AlarmState.RAISED)
    assert alarms > 255
    generate(model, tmp_path)
    (tmp_path / "main.c").write_text(PUSHES.format(count=count))
    printed = _output_of_main(tmp_path, samples.astype(np.int16)).split()
    self_test, *by_step, count_stops_at_its_top = map(int, printed)
    assert self_test == count_stops_at_its_top == 1
    # For pushes of 1, 10, ... 10,000 samples: the state after init, the alarms taken, those left, and the last state.
    assert by_step == [AlarmState.NO_SIGNAL, alarms, 0, states[-1]] * 5


def test_an_alarm_changes_the_fingerprint_and_not_the_interface():
    for model in table_model(2, 3), walker_with_alarm(2, 3):
        plain, other = model.model_copy(update={"alarm": None}), with_alarm(model, 2, 3, 9)
        assert len({each.fingerprint for each in (plain, model, other)}) == 3
        assert len({interface_of(each).id for each in (plain, model, other)}) == 1
        assert "alarm" not in header(plain).lower()


def _prose(model):
    return re.sub(r"\s*\n \*\s+", " ", header(model))


def test_the_header_gives_the_rule_in_words():
    text = _prose(walker_with_alarm(2, 3, 25, head="classes", labels=(1, 3)))  # 8 samples a hop, at 50 Hz
    assert (
        'at least 2 of the last 3 results (0.48 s) are RANDOM_CLASS_A ("a") or RANDOM_CLASS_C ("c")' in text
    )
    assert "refractory time of 25 results (4 s)" in text
    model = table_model(4, 4, 30)
    assert "refractory time of 30 results since" in _prose(model)
    paced = model.model_copy(update={"origin": model.origin.model_copy(update={"settings": {"rate": 0.5}})})
    assert "all of the last 4 results (8 s)" in _prose(paced)
    assert "refractory time of 30 results (60 s)" in _prose(paced)


def test_a_category_keeps_a_name_that_the_alarm_would_take(tmp_path):
    need("gcc")
    X = pd.DataFrame({"alarm": ["off", "on"]})
    plain = from_coefficients(X, {"alarm": {"off": 0, "on": 1}}, -0.5, name="bed")
    (path,) = generate(with_alarm(plain, 2, 3), tmp_path)
    assert "#define BED_ALARM_ON 1" in header(plain)
    assert "#define BED_ALARM_ON 1" in path.read_text()
    assert "BED_ALARM_2_ON = 3" in path.read_text()
    run(*SANITISED, "-fsyntax-only", "-x", "c", path.name, cwd=tmp_path)
