"""cppcheck's MISRA C:2012 addon, on headers of every shape and both kernels."""

import re
import subprocess

import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from alarm_models import table_model, walker_with_alarm
from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.trainer import Model, Schema, from_coefficients
from forest_models import forest
from mutants import planted
from random_front_ends import POOLS, random_signal_model
from random_imports import IMPORTED_SHAPES, random_import
from random_models import SHAPES, random_model, two_lines
from support import METHODS, ROOT, need
from typical_front_ends import FEW, activity_model, edge_model

# From the table misraC2012Rules in cppcheck's lib/checkers.cpp. Every other rule is required or mandatory.
ADVISORY = {
    "1.2", "2.3", "2.4", "2.5", "2.6", "2.7", "2.8", "4.2", "5.9", "8.7", "8.9", "8.11", "8.13", "8.16", "8.17",
    "10.5", "11.4", "11.5", "12.1", "12.3", "12.4", "13.3", "13.4", "15.1", "15.4", "15.5", "17.5", "17.8",
    "17.11", "17.12", "18.4", "18.5", "19.2", "20.1", "20.5", "20.10", "21.12", "23.1", "23.3", "23.5", "23.7",
}  # fmt: skip
ARM = "--platform=unix32 -D__GNUC__ -D__arm__ -D__thumb__ -D__ARM_ARCH_PROFILE"
# Between them and RISC_V, they take every branch of the header's conditional compilation.
TARGETS = {
    "cortex-m0": ARM,
    "cortex-m4 with clang": f"{ARM} -D__clang__ -D__thumb2__ -D__ARM_FEATURE_SIMD32 -D__ARM_FEATURE_UNALIGNED",
    "avr": "--platform=avr8 --library=avr -D__GNUC__ -D__AVR__ -D__AVR_HAVE_MUL__ -D__OPTIMIZE__",
    "portable": f"{ARM} -D{{P}}_PORTABLE",
}
RISC_V = "--platform=unix32 -D__GNUC__ -D__riscv -D__riscv_mul -D__BYTE_ORDER__=1 -D__ORDER_LITTLE_ENDIAN__=1"
APPLICATION = """
extern void measure({p}_input_t *into);

int main(void)
{{
    {p}_input_t record = {P}_INPUT_MISSING;
    int healthy;

    measure(&record);
    healthy = {p}_self_test();
    if ({p}_predict(&record).flags != 0u) {{ healthy = 0; }}
    {head}
    if ({p}_explain(&record, 0u).status != 0u) {{ healthy = 0; }}
    return healthy;
}}
"""
USES_FRONT_END = """
    {p}_state_t state;
    {p}_sample_t samples[4];
    {p}_result_t result;

    sense(samples);
    {p}_init(&state);
    if ({p}_push(&state, samples, 4u, &result) != 0u) {{ record = *{p}_features(&state); }}
"""
USES_ALARM = """
    {p}_alarm_t watch;

    {p}_alarm_init(&watch);
    if ({p}_alarm_update(&watch, {p}_predict(&record)) == (uint8_t){P}_ALARM_RAISED) {{ healthy = 0; }}
"""
USES_ALARM_OF_SIGNAL = """
    if ({p}_alarm_take(&state) != 0u) {{ healthy = 0; }}
    if ({p}_alarm_state(&state) == (uint8_t){P}_ALARM_NO_SIGNAL) {{ healthy = 0; }}
"""
USES_HEAD = {
    "threshold": "if ({p}_probability({p}_predict(&record)) == {P}_NO_PROBABILITY) {{ healthy = 0; }}",
    "largest": "int16_t each[{P}_CLASS_COUNT]; if ({p}_probabilities(&record, each).flags != 0u) {{ healthy = 0; }}",
    "value": "",
}
# Kinds of input, as in random_models.py, and a seed.
# Three field types, both sorts of category, a missing code, a required input and out_of_range = missing.
MIXED = [1, 5, 6, 10, 3, 9], 2
PLAINER = {
    "one number": ([0], 3),
    "one listed category": ([10], 3),
    "categories": ([8, 9, 12, 13], 3),
    "wide numbers": ([4, 5, 7], 3),
}


def _findings(model, text, target, folder):
    """Each rule or other check that fails, with a line on which it does."""
    need("cppcheck")
    prefix = interface_of(model).prefix
    # One file, since the addon checks comments and escapes only in the file that it is given.
    names = {"p": prefix, "P": prefix.upper()}
    uses = USES_HEAD[model.head.kind]
    if model.front_end:
        text += f"extern void sense({prefix}_sample_t *into);\n"
        uses += USES_FRONT_END
    if model.alarm:
        uses += USES_ALARM_OF_SIGNAL if model.front_end else USES_ALARM
    application = APPLICATION.format(head=uses.format(**names), **names)
    (folder / "unit.c").write_text(text + application, "utf-8")
    options = ["--addon=misra", "--enable=style", "--std=c99", "--quiet", "--template={id}\t{line}: {code}"]
    options += TARGETS.get(target, target).format(P=prefix.upper()).split()
    done = subprocess.run(["cppcheck", *options, "unit.c"], cwd=folder, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (0, "")
    found = dict(re.findall(r"^(?:misra-c2012-)?(\S+)\t(.*)", done.stderr, re.M))
    assert "15.5" in found, done.stderr  # every header returns early, so the addon did read the functions
    return found


def _broken(findings):
    """cppcheck's own checks count too, since some of them stand for required rules."""
    return {name: line for name, line in findings.items() if name not in ADVISORY}


def _documented():
    return set(re.findall(r"^\| (\d+\.\d+) \|", (ROOT / "docs/misra.md").read_text("utf-8"), re.M))


def _check(model, optimize, target, folder):
    findings = _findings(model, header(model, optimize), target, folder)
    assert _broken(findings) == {}
    assert set(findings) <= _documented(), findings


# A kernel for size has the same lines on every 32-bit target.
@pytest.mark.parametrize(
    ("optimize", "target"),
    [*(("speed", target) for target in TARGETS), ("size", "cortex-m0"), ("size", "avr")],
)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_model_with_every_sort_of_input_on_every_target(tmp_path, shape, optimize, target):
    _check(random_model(shape, *MIXED), optimize, target, tmp_path)


@pytest.mark.parametrize(("optimize", "target"), [("speed", "cortex-m0"), ("size", "avr")])
@pytest.mark.parametrize("inputs", PLAINER)
@pytest.mark.parametrize("shape", SHAPES)
def test_models_that_leave_parts_of_the_code_out(tmp_path, shape, inputs, optimize, target):
    _check(random_model(shape, *PLAINER[inputs]), optimize, target, tmp_path)


@pytest.mark.parametrize(
    ("optimize", "target"), [("speed", "cortex-m0"), pytest.param("size", "avr", marks=pytest.mark.sweep)]
)
@pytest.mark.parametrize("shape", IMPORTED_SHAPES)
def test_the_shapes_that_only_imports_have(tmp_path, shape, optimize, target):
    _check(random_import(shape, *MIXED), optimize, target, tmp_path)


@pytest.mark.parametrize("method", METHODS)
def test_fitted_models(models, tmp_path, method):
    _check(models[method], "speed", "cortex-m4 with clang", tmp_path)


@pytest.mark.parametrize(
    ("seed", "shape", "pools", "optimize", "target"),
    [
        (4, "curves", POOLS, "speed", "cortex-m0"),
        (5, "curves-value", POOLS, "size", "avr"),
        (3, "curves-classes", ["differing", "total"], "speed", "cortex-m4 with clang"),
        (0, "trees", ["least", "beats"], "size", "portable"),
    ],
)
def test_signal_models(tmp_path, seed, shape, pools, optimize, target):
    _check(random_signal_model(seed, shape, pools), optimize, target, tmp_path)


@pytest.mark.parametrize("target", ["avr", "cortex-m4 with clang"])
def test_each_cpus_own_front_end(tmp_path, target):
    _check(edge_model(), "speed", target, tmp_path)


def test_a_front_end_with_a_stride_and_many_hops(tmp_path):
    _check(activity_model(FEW, 250, 50, stride=4), "speed", "cortex-m0", tmp_path)


@pytest.mark.parametrize(
    ("make", "rule", "target"),
    [
        (table_model, (1, 1, 0), "portable"),
        (table_model, (1, 4, 255), "cortex-m0"),
        (table_model, (3, 3, 600), "avr"),
        (table_model, (2, 9, 65_536), "avr"),
        (table_model, (7, 8, 20), "cortex-m0"),
        (walker_with_alarm, (9, 17, 40), "cortex-m0"),
    ],
)
def test_alarms(tmp_path, make, rule, target):
    _check(make(*rule), "speed", target, tmp_path)


@pytest.mark.parametrize(
    ("name", "optimize", "target"),
    [
        ("narrow", "size", "avr"),
        ("classes", "size", "portable"),
        ("classes", "speed", "cortex-m0"),
        ("three-trained", "speed", "avr"),
    ],
)
def test_imported_forests(tmp_path, name, optimize, target):
    _check(forest(name), optimize, target, tmp_path)


@pytest.mark.parametrize("target", ["avr", RISC_V], ids=["avr", "risc-v"])
def test_straight_lines(tmp_path, target):
    _check(two_lines(), "speed", target, tmp_path)


def test_a_split_at_the_lowest_value(tmp_path):
    X = pd.DataFrame({"smoker": [0, 1, 1, 1] * 5})
    model = Model.from_estimator(DecisionTreeClassifier().fit(X, X.smoker), X)
    assert "at[0] == 0u" in header(model)
    _check(model, "speed", "cortex-m0", tmp_path)


def _with_long_names(name):
    """Its fields are as long as any, and two of them differ only in a suffix."""
    column = "Mean arterial pressure over the first 24 hours, in the ward"
    X = pd.DataFrame({column: [60, 99, 120], f"{column} // ICU": ["a", "b", "c"], "pulse": [50, 70, 90]})
    coefficients = {column: 0.1, f"{column} // ICU": {"a": 1, "b": 2, "c": 4}, "pulse": -0.1}
    schema = Schema(columns={"pulse": {"unit": "/* http://1/min"}})
    return from_coefficients(
        X, coefficients, 0, labels=["négatif1", '"positif"??/'], name=name, schema=schema
    )


@pytest.mark.parametrize("optimize", ["speed", "size"])
def test_long_names_and_awkward_text(tmp_path, optimize):
    model = _with_long_names("pressure")
    _check(model, optimize, "cortex-m0", tmp_path)
    assert "rule 5.4" not in header(model, optimize)


def test_the_longest_name_of_a_model(tmp_path):
    model = random_model("curves", *MIXED).model_copy(update={"name": "long" * 20})
    _check(model, "speed", "cortex-m0", tmp_path)


def test_a_header_says_so_when_its_documented_names_are_too_long_to_tell_apart(tmp_path):
    model = _with_long_names("pressure_in_intensive_care")
    text = header(model)
    assert "5.4" in _broken(_findings(model, text, "portable", tmp_path))
    assert "differ only after 63 characters" in text


def test_every_documented_departure_is_advisory_and_still_occurs(tmp_path):
    lines = two_lines()
    assert "smlad" in header(lines)
    found = set()
    for model in lines, random_model("trees", *PLAINER["one listed category"]):
        found.update(_findings(model, header(model), "cortex-m4 with clang", tmp_path))
    assert found == _documented()
    assert _documented() <= ADVISORY


@pytest.mark.parametrize(
    ("right", "wrong", "rule"),
    [
        ("if (status != 0u)", "if (status)", "14.4"),
        ("if (status != 0u)", "if (status != 0)", "10.4"),
        ("return (int16_t)between;", "return (int16_t)(before + between);", "10.8"),
        ("/* half the inputs */", "/* half // the inputs */", "3.1"),
    ],
)
def test_a_planted_violation_is_found(tmp_path, right, wrong, rule):
    model = random_model("curves", *PLAINER["one number"])
    text = planted(header(model), right, wrong)
    assert set(_broken(_findings(model, text, "cortex-m0", tmp_path))) == {rule}
