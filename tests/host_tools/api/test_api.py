"""The Python API is the command line: the same keywords, results and refusals."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer

from firmfit import codegen, host_tools, trainer
from firmfit.host_tools.checks import compared_costs
from firmfit.host_tools.checks.connecting import DeviceOptions
from firmfit.host_tools.cli import app
from firmfit.host_tools.toolchain import building
from firmfit.trainer.errors import InputError
from mutants import planted
from support import clinic, firmfit, need

COMMANDS = typer.main.get_command(app).commands
LOADING = [trainer.read_table, trainer.load_dataset, trainer.load_recordings]
BEHIND = {
    "schema": [trainer.read_table, trainer.draft_schema],
    "rank": [trainer.read_table, trainer.load_dataset, trainer.rank],
    "train": [*LOADING, trainer.train, host_tools.Budget],
    "compare": [*LOADING, trainer.compare, host_tools.measure_costs],
    "tune": [trainer.read_table, trainer.tune],
    "import": [trainer.read_table, trainer.import_model],
    "evaluate": [trainer.read_table, trainer.evaluate],
    "predict": [trainer.read_table, trainer.predict],
    "generate": [codegen.generate],
    "build": [host_tools.build],
    "flash": [host_tools.flash],
    "emulate": [host_tools.emulate],
    "verify": [trainer.read_table, host_tools.verify],
    "stream": [trainer.read_table, host_tools.stream],
    "profile": [trainer.read_table, host_tools.profile],
    "doctor": [host_tools.doctor],
}
# Besides --json, these only say where a result is put or shown.
PRESENTATION = {
    "schema": {"output"},
    "train": {"output"},
    "tune": {"output"},
    "import": {"output", "report"},
    "compare": {"report"},
    "evaluate": {"report"},
    "predict": {"output"},
    "generate": {"output"},  # generate's second argument
}


def keywords_of(function):
    keywords = set(inspect.signature(function).parameters)
    if "device_options" in keywords:
        keywords |= set(inspect.signature(DeviceOptions).parameters)
    return keywords


def as_options(keywords):
    return " ".join(f"--{name.replace('_', '-')}={value}" for name, value in keywords.items())


def test_every_command_but_the_demo_has_public_functions():
    assert set(BEHIND) == set(COMMANDS) - {"demo"}


@pytest.mark.parametrize("command", BEHIND)
def test_every_option_is_a_keyword(command):
    flags = [flag for parameter in COMMANDS[command].params for flag in parameter.opts]
    options = {flag.removeprefix("--").replace("-", "_") for flag in flags if flag.startswith("--")}
    keywords = set().union(*map(keywords_of, BEHIND[command]))
    assert options - keywords == {"json"} | PRESENTATION.get(command, set())


@pytest.mark.parametrize("command", BEHIND)
def test_an_option_and_its_keyword_have_the_same_default(command):
    defaults = {
        parameter.name: parameter.default for parameter in COMMANDS[command].params if not parameter.required
    }
    defaults.pop("output", None)  # a function writes nothing unless it is asked to
    functions = list(BEHIND[command])
    if "timeout" in defaults:
        functions.append(DeviceOptions)
    for function in functions:
        for name, keyword in inspect.signature(function).parameters.items():
            if name in defaults and keyword.default is not keyword.empty:
                assert keyword.default == defaults[name], name


def test_stream_gives_the_commands_summary_and_log(folder):
    clinic(40).assign(at=0).to_csv("timed.csv", index=False)
    keywords = {"board": "native", "time": "at", "noise": 0.5, "dropouts": 0.1, "spikes": 0.1, "seed": 3}
    printed = firmfit("stream heart.json timed.csv --json --log a.csv", as_options(keywords)).json
    summary = host_tools.stream("heart.json", "timed.csv", log="b.csv", **keywords)

    timing = {"latency_mean_ms": 0, "latency_max_ms": 0, "retries": 0}
    assert summary.as_dict() | timing == printed | timing
    assert (summary.passed, summary.status, summary.records) == (True, 0, 40)
    assert summary.label_changes > 0
    of_command, of_function = (
        pd.read_csv(log).drop(columns=["seconds", "latency_ms"]) for log in ("a.csv", "b.csv")
    )
    assert of_command.equals(of_function)


def test_a_stream_to_wrong_firmware_does_not_pass(folder):
    (header,) = codegen.generate("heart.json", "out")
    header.write_text(planted(header.read_text(), "in->age", "in->sodium"))
    summary = host_tools.stream("heart.json", clinic(20), board="native", header=header)
    assert summary.mismatches > 0
    assert (summary.passed, summary.status) == (False, 1)


def test_ctrl_c_ends_a_stream_and_keeps_its_log(folder):
    def interrupt_at_row_3(record):
        if record.row == 3:
            raise KeyboardInterrupt

    summary = host_tools.stream(
        "heart.json", clinic(), board="native", log="a.csv", on_record=interrupt_at_row_3
    )
    assert (summary.records, summary.interrupted, summary.status) == (3, True, 130)
    assert list(pd.read_csv("a.csv").row) == [1, 2, 3]


def test_emulate_serves_a_port_until_it_is_left(folder):
    with (
        host_tools.emulate("heart.json", "native") as running,
        host_tools.connect(Path("heart.json"), port=running.url) as device,
    ):
        assert device.self_test()
    assert host_tools.verify("heart.json", port=running.url).fault == "link"


def test_doctor_gives_what_the_command_prints():
    found = host_tools.doctor()
    assert "microbit" in found.usable
    assert json.loads(json.dumps(found.as_dict())) == firmfit("doctor --json").json


def call(command, files, keywords):
    result = getattr(host_tools, command)(*files, **keywords)
    if command == "emulate":
        with result:
            pass


@pytest.mark.parametrize(
    ("words", "keywords"),
    [
        ("stream heart.json clinic.csv", {"rate": 0}),
        ("stream heart.json clinic.csv", {"rate": 5, "time": "age"}),
        ("stream heart.json clinic.csv", {"time": "age"}),
        ("stream heart.json clinic.csv", {"noise": float("inf")}),
        ("stream heart.json clinic.csv", {"dropouts": 2}),
        ("stream heart.json clinic.csv", {"log": "clinic.csv"}),
        ("stream heart.json clinic.csv", {"log": "heart.json"}),
        ("verify heart.json", {"junit": "heart.json"}),
        ("verify heart.json", {"junit": "same", "report": "same"}),
        ("verify heart.json", {"port": "loop://", "emulator": "qemu"}),
        ("verify heart.json absent.csv", {}),
        ("verify clinic.csv", {}),
        ("profile heart.json", {"timeout": 0}),
        ("build heart.json", {"board": "toaster"}),
        ("build heart.json", {"header": "clinic.csv"}),
        ("flash heart.json", {"board": "toaster"}),
        ("emulate heart.json", {"board": "native", "emulator": "qemu"}),
    ],
)
def test_a_function_refuses_in_its_commands_words(folder, words, keywords):
    command, *files = words.split()
    printed = firmfit(words, "--json", as_options(keywords), status=2).json
    with pytest.raises(InputError) as refusal:
        call(command, files, keywords)
    assert str(refusal.value) == printed["error"]


@pytest.mark.parametrize(
    ("words", "keyword", "value"),
    [
        ("stream heart.json clinic.csv", "seed", -1),
        ("emulate heart.json", "listen", 65_536),
        ("profile heart.json", "max_flash", 0),
        ("build heart.json", "optimize", "fast"),
    ],
)
def test_a_function_refuses_what_the_parser_does(folder, words, keyword, value):
    command, *files = words.split()
    firmfit(words, as_options({keyword: value}), status=2)
    with pytest.raises(InputError, match=keyword):
        call(command, files, {keyword: value})


def test_what_is_no_model_is_refused_with_a_way_on():
    with pytest.raises(InputError, match="from_estimator"):
        host_tools.verify(trainer.AdditiveClassifier())


def test_a_budget_and_a_profile_each_generate_the_header_once(models, monkeypatch):
    modes, generate = [], building.header

    def counted(model, optimize):
        modes.append(optimize)
        return generate(model, optimize)

    monkeypatch.setattr(building, "header", counted)
    host_tools.Budget(max_flash=9999, max_instructions=9999).admit(models["rank"])
    assert modes == ["speed"]
    host_tools.profile(models["rank"], optimize="size")
    assert modes == ["speed", "size"]


def test_verifying_and_profiling_without_data_import_neither_pandas_nor_scikit_learn(folder):
    need("gcc")
    program = (
        "import sys; from firmfit.host_tools import profile, verify;"
        "assert verify('heart.json', board='native', junit='a.xml', report='a.html').passed;"
        "profile('heart.json', board='native');"
        "assert not {'pandas', 'sklearn', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_comparison_prices_a_large_forest_table_driven_unless_told_otherwise(models, monkeypatch):
    monkeypatch.setattr(compared_costs, "_MOST_UNROLLED", 10)
    both = {name: models[name] for name in ("rank", "forest")}
    costs = host_tools.measure_costs(both)
    assert (costs["rank"].optimize, costs["forest"].optimize) == ("speed", "size")
    assert host_tools.measure_costs(both, optimize="speed")["forest"].optimize == "speed"
