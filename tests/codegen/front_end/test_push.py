"""The front end's C, through real compilers, against the integer reference."""

import re

import numpy as np
import pytest

from compiling import COMPILERS, WARNINGS, run
from firmfit.codegen import generate
from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.codegen.stages.front_end.test_signals import test_signals
from firmfit.host_tools import connect
from firmfit.trainer.signals.front_end import FrontEnd
from firmfit.trainer.signals.streams import Channel
from firmfit.trainer.signals.tallies import Detector
from mutants import planted
from pushing import application, output_of, script
from random_front_ends import WINDOWS, hard_samples, random_front_end, random_signal_model, signal_model
from random_models import SHAPES
from same_bits import assert_same_windows
from support import need, need_board
from typical_front_ends import FEW, MORE, X, activity_model, edge_model, feature, lines_and_threshold

SANITISED = ["-fsanitize=undefined", "-fno-sanitize-recover=all"]
USE = """#include "{p}.h"
unsigned use_{p}({p}_state_t *state, const {p}_sample_t *samples, unsigned count, {p}_result_t *result) {{
    {p}_init(state);
    return {p}_push(state, samples, count, result) + {p}_predict({p}_features(state)).label;
}}
"""
BLOCKS = [0, 1, 1, 2, 7, 31, 32, 33, 200]


def _check(model, runs, folder, optimize=None, compiler=("gcc", *SANITISED)):
    need(compiler[0])
    generate(model, folder, optimize=optimize)
    (folder / "main.c").write_text(application(model))
    run(*compiler, "-std=c99", *WARNINGS, "main.c", "-o", "main", cwd=folder)
    random = np.random.default_rng(0)
    given, wanted = script(model, runs, lambda: int(random.choice(BLOCKS)))
    np.testing.assert_array_equal(output_of(folder / "main", given), wanted)


def _hard_runs(model):
    return [*(hard_samples(model.front_end, seed) for seed in range(3)), *test_signals(model)]


@pytest.mark.parametrize("seed", range(len(WINDOWS)))
def test_push_equals_the_reference_however_samples_are_split(tmp_path, seed):
    model = signal_model(random_front_end(seed), seed, lines_and_threshold)
    _check(model, _hard_runs(model), tmp_path, ["speed", "size"][seed % 2])


@pytest.mark.parametrize(
    ("seed", "stride", "optimize"),
    [(0, 4, "speed"), (1, 2, "size"), (4, 16, "size"), (6, 2, "speed"), (6, 2, "size"), (6, 8, "speed")],
)
def test_a_stride_reads_the_same_samples_and_none_beyond_a_block(tmp_path, seed, stride, optimize):
    model = signal_model(random_front_end(seed, stride=stride), seed, lines_and_threshold)
    _check(model, _hard_runs(model), tmp_path, optimize, ("gcc", "-fsanitize=address", *SANITISED))


def _check_on_board(model, board, optimize, seed):
    need_board(board)
    with connect(model, board=board, optimize=optimize) as device:
        assert_same_windows(device, [hard_samples(model.front_end, seed)])
        assert device.self_test()


@pytest.mark.parametrize(("board", "seed", "stride"), [("uno", 4, 4), ("microbit", 3, 1), ("stm32f4", 4, 1)])
def test_a_16_bit_int_and_thumbs_carry_give_the_same_bits(board, seed, stride):
    model = signal_model(random_front_end(seed, stride=stride), seed, lines_and_threshold)
    _check_on_board(model, board, "size" if seed % 2 else "speed", seed)


def _model(channels, window, hop, features):
    front_end = FrontEnd(channels=channels, rate=None, window=window, hop=hop, features=features)
    return signal_model(front_end, 0, lines_and_threshold)


@pytest.mark.parametrize("board", ["mega", "microbit", "stm32f4"])
def test_each_cpus_own_code_gives_the_same_bits_at_the_edge_of_16_bits(board):
    _check_on_board(edge_model(), board, "speed", seed=1)


def _at_the_limits(window, hop):
    """The widest channel through the slowest stages, so that every number is as large as it can get."""
    channel = Channel(name="wide", type="int32", low=-(2**30) + 2, high=2**30 - 2)
    beats = {"detector": Detector(decay=16, rest=1)}
    features = [feature(pool, X, 9, 9) for pool in ("total", "range", "size", "peak", "below")]
    features += [feature(pool, X, 0, **beats) for pool in ("beats", "longest", "shortest", "change")]
    return _model([channel], window, hop, [*features, feature("size", X, 0), feature("total", X)])


@pytest.mark.parametrize(("window", "hop"), [(1023, 1023), (2**15, 2**9)])
def test_not_even_an_unsigned_number_wraps(tmp_path, window, hop):
    """But for the functions that are there to compute modulo 2^32."""
    need("clang")
    model = _at_the_limits(window, hop)
    modular = [
        "random_clip_*",
        "random_steps",
        "random_noise",
        "random_probe",
        "random_scorer",
        "random_decide",
    ]
    modular += ["random_add_*", "random_times", "random_climb", "random_finish", "random_check"]
    (tmp_path / "modular.txt").write_text("".join(f"fun:{name}\n" for name in modular))
    checks = "unsigned-integer-overflow,signed-integer-overflow,shift,implicit-unsigned-integer-truncation"
    trapping = [f"-fsanitize={checks}", f"-fsanitize-trap={checks}", "-fsanitize-ignorelist=modular.txt"]
    _check(model, [hard_samples(model.front_end, 0)], tmp_path, compiler=("clang", *trapping))


def _variety():
    """Between them, they leave out each part of the code, and have each shape of scorer in each mode."""
    few = [
        ["total"],
        ["least"],
        ["below"],
        ["differing", "range"],
        ["beats"],
        ["shortest"],
        ["uneven", "size"],
    ]
    for seed, shape in enumerate(SHAPES):
        model = random_signal_model(seed, shape, few[seed % len(few)])
        for optimize in "speed", "size":
            yield model.model_copy(update={"name": f"m{seed}_{optimize}"}), optimize
    yield activity_model(MORE), "size"
    yield activity_model(FEW, 250, 125, stride=2).model_copy(update={"name": "striding"}), "speed"


@pytest.fixture(scope="module")
def variety(tmp_path_factory):
    """A folder with all.c, which uses those models in both modes."""
    folder, sources = tmp_path_factory.mktemp("variety"), []
    for model, optimize in _variety():
        generate(model, folder, optimize=optimize)
        sources.append(USE.format(p=model.name))
    (folder / "all.c").write_text("".join(sources))
    return folder


@pytest.mark.parametrize("compiler", COMPILERS)
def test_no_warning_as_c99_or_cxx11(variety, compiler):
    need(COMPILERS[compiler][0])
    run(*COMPILERS[compiler], "-xc++", "-std=c++11", *WARNINGS, "-fsyntax-only", "all.c", cwd=variety)
    run(*COMPILERS[compiler], "-std=c99", *WARNINGS, "-fsyntax-only", "all.c", cwd=variety)


@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
def test_cortex_m0_needs_no_helper_and_no_ram(variety, level):
    need("arm-none-eabi-gcc")
    run(*COMPILERS["cortex-m0"], level, *WARNINGS, "-c", "all.c", cwd=variety)
    symbols = run("arm-none-eabi-nm", "all.o", cwd=variety)
    assert set(re.findall(r" (\w) ", symbols)) <= set("tTr"), symbols


@pytest.mark.parametrize("level", ["-O0", "-Os"])
@pytest.mark.parametrize("cpu", ["cortex-m0", "cortex-m3", "cortex-m4"])
@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "clang --target=arm-none-eabi -ffreestanding"])
def test_the_assembly_suits_each_thumb_compiler(tmp_path, compiler, cpu, level):
    need(compiler.split()[0])
    generate(edge_model(), tmp_path, optimize="speed")
    (tmp_path / "use.c").write_text('#include "random.h"\nvoid *use = (void *)random_push;')
    run(*compiler.split(), f"-mcpu={cpu}", "-mthumb", level, "-Wall", "-Werror", "-c", "use.c", cwd=tmp_path)


def test_plain_c_gives_the_same_bits(tmp_path):
    model = activity_model(FEW)
    _check(model, _hard_runs(model), tmp_path, compiler=("gcc", "-O2", "-DRANDOM_PORTABLE"))


def test_push_takes_none_of_the_screening(tmp_path):
    need("arm-none-eabi-gcc")
    generate(activity_model(FEW), tmp_path, optimize="speed")
    tables = {}
    for function in "push", "predict":
        (tmp_path / "use.c").write_text(f'#include "random.h"\nvoid *use = (void *)random_{function};')
        run(*COMPILERS["cortex-m0"], "-O2", "-c", "use.c", cwd=tmp_path)
        tables[function] = run("arm-none-eabi-nm", "use.o", cwd=tmp_path)
    assert "random_inputs" in tables["predict"]
    assert "random_inputs" not in tables["push"]


def test_the_self_test_fails_on_a_mistake_in_the_front_end(tmp_path):
    need("gcc")
    model = activity_model(FEW)
    (tmp_path / "random.h").write_text(planted(header(model), "value, 2u,", "value, 3u,"))
    (tmp_path / "main.c").write_text(application(model))
    run("gcc", "main.c", "-o", "main", cwd=tmp_path)
    assert output_of(tmp_path / "main", b"").tolist() == [0]


def test_channels_may_be_called_anything(tmp_path):
    names = ["a_mean", "a", "class", "x */ y", "why??/", "back\\", "rate", "input", "state", "HOP", "flag"]
    channels = [Channel(name=name, type="int16", low=-9, high=9, unit="/* g") for name in names]
    features = [feature(pool, (index,), 1) for index in range(len(names)) for pool in ("total", "size")]
    model = _model(channels, 8, 4, features)
    interface = interface_of(model)
    assert [field.name for field in interface.samples.fields[:2]] == ["a_mean", "a"]
    assert interface.fields[2].name == "a_mean_2"  # or its _MIN would be the channel's
    _check(model, _hard_runs(model), tmp_path, compiler=("gcc",))


def test_the_interface_id_covers_the_samples_but_not_the_features():
    model = activity_model(FEW)

    def changed(**parts):
        return interface_of(
            model.model_copy(update={"front_end": model.front_end.model_copy(update=parts)})
        ).id

    first, second = model.front_end.channels
    in_other_units = (first.model_copy(update={"unit": "m/s2"}), second)
    others = [changed(rate=25), changed(window=64), changed(hop=32), changed(channels=in_other_units)]
    assert len({interface_of(model).id, *others}) == 1 + len(others)
    assert changed(features=model.front_end.features[::-1]) == interface_of(model).id
