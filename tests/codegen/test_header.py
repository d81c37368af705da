"""The generated C, through real compilers."""

import re
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from elftools.elf.elffile import ELFFile

from compiling import C99, COMPILERS, CXX11, WARNINGS, run, write_application
from firmfit.codegen import generate
from firmfit.codegen.c.identifiers import name_inputs
from firmfit.codegen.interface import interface_of
from firmfit.codegen.packages.generating import link_sources
from firmfit.firmware import FOLDER
from firmfit.host_tools import build, connect, verify
from firmfit.host_tools.toolchain.boards import BOARDS
from firmfit.host_tools.toolchain.building import model_header, recipe_for
from firmfit.host_tools.toolchain.footprint import predict_footprint
from firmfit.trainer import Model, RankLinearClassifier, Schema, from_coefficients
from firmfit.trainer.inputs.input import Input
from firmfit.trainer.model.model import IntegerModel
from firmfit.trainer.scorers import SumOfTrees
from firmfit.trainer.scorers.trees.tree import FloatSplit, FloatTree
from random_models import KIND_COUNT, SHAPES, any_bits, random_model
from same_bits import assert_same_records
from support import METHODS, ROOT, need, need_board


def _idle_parts():
    """Inputs that never move the score, and a tree whose one split sends every record the same way."""
    X = pd.DataFrame({"a": [1, 9, 5], "flat": [1, 9, 5], "two": ["x", "y", "x"], "three": ["x", "y", "z"]})
    flat = {"a": 1, "flat": 1e-12, "two": {"x": 1, "y": 1}, "three": dict.fromkeys("xyz", 1)}
    forest = random_model("trees", [1], 0)
    stump = FloatTree(splits=[FloatSplit(input=0, threshold=-1e9)], leaves=[0, 1])
    scorer = SumOfTrees(bias=0, trees=[*forest.scorer.trees, stump])
    *_, finest = scorer.quantise(forest.inputs, 1e-3)
    head = forest.head.model_copy(update={"threshold": 0.0, "calibration": None})
    integer = IntegerModel(scorer=finest, head=head.quantise(finest.bits, finest.peak(forest.inputs)))
    parts = {"scorer": scorer, "head": head, "integer": integer}
    stumped = Model(**{name: getattr(forest, name) for name in Model.model_fields} | parts)
    return [from_coefficients(X, flat, 0), stumped]


@pytest.mark.parametrize(
    "inputs", [5, *(pytest.param(count, marks=pytest.mark.sweep) for count in (1, 3, 7))]
)
@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("shape", SHAPES)
def test_c_equals_the_reference_under_ubsan(shape, optimize, inputs):
    need("gcc")
    seed = zlib.crc32(f"{shape} {optimize} {inputs}".encode())
    kinds = np.random.default_rng(seed).integers(KIND_COUNT, size=inputs)
    model = random_model(shape, kinds, seed)
    recipe = recipe_for(model, "native", "gcc", optimize)
    sanitised = (*recipe.compiler.command, "-fsanitize=undefined", "-fno-sanitize-recover=all")
    recipe = replace(recipe, compiler=replace(recipe.compiler, command=sanitised))
    elf = recipe.firmware(
        model_header(model, optimize)
        | link_sources(model)
        | {"main.c": (FOLDER / "start/main.c").read_bytes()}
    )
    found = verify(model, board="native", elf=elf)
    assert found.passed, found
    with connect(model, board="native", elf=elf) as device:
        assert_same_records(device, any_bits(model, 3000))


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_16_bit_int_gives_the_same_bits(shape, optimize):
    need_board("uno")
    for kinds in [1, 3, 4, 5, 9], [4, 5, 6, 7, 10, 12]:
        model = random_model(shape, kinds, 0)
        with connect(model, board="uno", optimize=optimize) as device:
            assert_same_records(device, any_bits(model, 300))


@pytest.fixture(scope="module", params=["speed", "size"])
def variety(request, models, tmp_path_factory):
    """A folder in which all.c uses many models' headers, and unused.c includes one twice."""
    folder = tmp_path_factory.mktemp("variety")
    kinds = [[0], [8], [10], [13], [1, 2, 9], [5, 5], [6], [4, 5, 6, 7, 8, 9, 10, 12]]
    drawn = [random_model(shape, some, 3) for shape in SHAPES for some in kinds]
    names = write_application(folder, [*models.values(), *_idle_parts(), *drawn], [request.param])
    with (folder / "all.c").open("a") as source:
        source.writelines(f"{name}_input_t none_{name} = {name.upper()}_INPUT_MISSING;\n" for name in names)
    (folder / "unused.c").write_text('#include "m0.h"\n#include "m0.h"\n')
    return folder


@pytest.mark.sweep
@pytest.mark.parametrize("compiler", ["gcc", "cortex-m0", "avr", "clang"])
def test_no_warning_as_c99_or_cxx11(variety, compiler):
    need(COMPILERS[compiler][0])
    # The languages share the optimiser and its warnings, so one goes through it: on an AVR, Arduino's C++.
    optimised, parsed = (CXX11, C99) if compiler == "avr" else (C99, CXX11)
    for options in [*optimised, "-c"], [*parsed, "-fsyntax-only"]:
        run(*COMPILERS[compiler], *options, *WARNINGS, "-O1", "all.c", "unused.c", cwd=variety)


def test_cortex_m0_needs_no_helper_and_no_ram(models, tmp_path):
    need("arm-none-eabi-gcc")
    drawn = [random_model(shape, [4, 5, 6, 10, 9], 1) for shape in SHAPES]
    write_application(tmp_path, [*models.values(), *drawn])
    for level in "-O0", "-O2", "-Os":
        run(*COMPILERS["cortex-m0"], level, "-c", "all.c", cwd=tmp_path)
        symbols = run("arm-none-eabi-nm", "all.o", cwd=tmp_path)
        assert re.findall(r" [^tTr ] .*", symbols) == [], level  # all are code or constants


@pytest.mark.parametrize("method", METHODS)
def test_on_avr_the_tables_take_no_ram(models, tmp_path, method):
    need("avr-gcc")
    write_application(tmp_path, [models[method]], ["speed"])
    run(*COMPILERS["avr"], *CXX11, "-Os", "-c", "all.c", cwd=tmp_path)
    sections = run("avr-size", "-A", "all.o", cwd=tmp_path)
    assert not re.search(r"^\.(data|rodata|bss)\S* +[1-9]", sections, re.M)
    for optimize in "speed", "size":
        assert predict_footprint(models[method], recipe_for(models[method], "uno", None, optimize)).ram == 0


HOSTILE = {
    "HR (bpm)": "hr_bpm", "2nd": "input_2nd", "int": "int_input", "class": "class_input", "a-b": "a_b_2",
    "a_b": "a_b", "µV": "uv", "น้ำหนัก": "namhnak", "HIGH": "high", "min": "min_input", "x */ y": "x_y",
    'say "hi"': "say_hi", "back\\": "back", "why??/": "why", "input": "input_2", "flag": "flag_2", "!!": "input_3",
    "line\nbreak /* x": "line_break_x", "flagged": "flagged",
}  # fmt: skip


def test_hostile_names_become_distinct_identifiers_and_inert_text(tmp_path):
    need("gcc", "g++")
    X = pd.DataFrame({name: [1, 5, 9] for name in HOSTILE} | {"blood": ["A+", "A-", '"*/']})
    coefficients = dict.fromkeys(HOSTILE, 1.0) | {"blood": {"A+": 1, "A-": 2, '"*/': 3}}
    schema = Schema(columns={"int": {"unit": "*/ #error"}})
    model = from_coefficients(
        X, coefficients, 0, labels=['"; exit(1);\\', "ü??/"], name="3 */ int", schema=schema
    )
    *fields, blood = interface_of(model).fields
    assert {field.input.name: field.name for field in fields} == HOSTILE
    assert sorted(blood.names.categories.values()) == ["BLOOD_A_MINUS", "BLOOD_A_PLUS", "BLOOD_CATEGORY"]
    generate(model, tmp_path)
    (tmp_path / "main.c").write_text(
        '#define HIGH 1\n#define min(a, b) 0\n#include <stdio.h>\n#include "model_3_int.h"\n'
        'int main(void) { printf("%s|%s", MODEL_3_INT_NEGATIVE_NAME, MODEL_3_INT_POSITIVE_NAME);'
        " return !model_3_int_self_test(); }\n"
    )
    for command in ["gcc", "-std=c99"], ["g++", "-std=c++11", "-xc++"]:
        run(*command, *WARNINGS, "main.c", "-o", "main", cwd=tmp_path)
        assert run(tmp_path / "main", cwd=tmp_path) == '"; exit(1);\\|ü??/'


def test_no_category_gets_the_name_of_one_of_the_templates_own_constants():
    """Such as WEIGHT_LIFT for "lift" in a column "weight". A front end has no categories."""
    templates = [path for path in (ROOT / "codegen").rglob("*.j2") if "front_end" not in path.parts]
    own = {name for path in templates for name in re.findall(r"{{ P }}_([A-Z]+_\w+)", path.read_text())}
    assert "WEIGHT_LIFT" in own
    for constant in own:
        column, category = constant.lower().split("_", 1)
        input = Input(name=column, type="int16", low=0, high=1, categories={category: 0, "z": 1})
        (names,) = name_inputs([input])
        assert names.categories[category] != constant


def test_two_models_in_c_and_cxx_link_and_keep_the_contract(tmp_path):
    need("gcc", "g++")
    X = pd.DataFrame({"age": [40, 95], "sodium": [113, 148], "creatinine": [0.5, 9.45]})
    for name, sign in ("heart", 1), ("other", -1):
        generate(
            from_coefficients(X, {"age": sign * 0.1, "sodium": -0.1, "creatinine": 1}, 5, name=name), tmp_path
        )
    both = '#include "heart.h"\n#include "other.h"\n'
    (tmp_path / "a.cpp").write_text(
        both + 'extern "C" int a() { return heart_self_test() && other_self_test(); }\n'
    )
    (tmp_path / "main.c").write_text(
        both
        + """#include <assert.h>
        int a(void);
        int main(void) {
            heart_input_t in = HEART_INPUT_MISSING, zeros = {0, 0, 0};
            int32_t sum = HEART_BIAS;
            assert(heart_predict(&in).label == HEART_NO_RESULT && heart_predict(&in).flags == HEART_FLAG_MISSING);
            assert(heart_predict(&zeros).label == HEART_NO_RESULT && HEART_NO_RESULT == 0);
            in.age = 80; in.sodium = 130; in.creatinine_x100 = 190;  /* 8 - 13 + 1.9 + 5 = 1.9 */
            assert(heart_predict(&in).label == HEART_POSITIVE);
            assert((heart_predict(&in).score * 100LL + (1 << HEART_SCORE_BITS) / 2) >> HEART_SCORE_BITS == 190);
            for (unsigned i = 0; i < HEART_INPUT_COUNT; i++) sum += heart_explain(&in, i).term;
            assert(sum == heart_predict(&in).score);
            return !(a() && other_self_test());
        }"""
    )
    run("g++", "-c", "a.cpp", cwd=tmp_path)
    run("gcc", "main.c", "a.o", "-o", "main", cwd=tmp_path)
    assert run(tmp_path / "main", cwd=tmp_path) == ""


@pytest.mark.parametrize("optimize", ["speed", "size"])
def test_a_weight_corrupted_in_the_binary_fails_the_self_test(models, tmp_path, optimize):
    model = models["additive"]
    elf = build(model, optimize=optimize).elf
    with elf.open("rb") as stream:
        text = ELFFile(stream).get_section_by_name(".text" if optimize == "speed" else ".rodata")
        start, code = text["sh_offset"], text.data()
    slopes = [
        s.slope
        for term in model.integer.scorer.terms
        for s in getattr(term, "segments", ())
        if abs(s.slope) > 999
    ]
    patterns = [(abs(s) if optimize == "speed" else s).to_bytes(4, "little", signed=True) for s in slopes]
    places = [start + code.index(pattern) for pattern in patterns if code.count(pattern) == 1]
    assert places
    for place in places[:3]:
        damaged = bytearray(elf.read_bytes())
        damaged[place] ^= 1
        (tmp_path / "damaged.elf").write_bytes(damaged)
        with connect(model, elf=tmp_path / "damaged.elf") as device:
            assert not device.self_test()


@pytest.mark.parametrize("count", [127, 128, pytest.param(256, marks=pytest.mark.sweep)])
def test_many_features(count):
    random = np.random.default_rng(0)
    X = random.normal(5, 1, (60, count)).round(1)
    model = Model.from_estimator(RankLinearClassifier().fit(X, np.arange(60) % 2), X)
    assert len(model.inputs) == count
    for optimize in "speed", "size":
        assert verify(model, X, board="native", optimize=optimize).passed, optimize


def test_a_saved_model_gives_the_golden_header(tmp_path):
    """After a change that is meant, read the difference, and copy the new header over the golden one."""
    (path,) = generate(Model.load(ROOT / "tests/saved/curves.json"), tmp_path)
    golden = (ROOT / "tests/codegen/golden" / path.name).read_text("utf-8")
    any_version = re.compile(r"firmfit \d\S*,")
    assert any_version.sub("", path.read_text("utf-8")) == any_version.sub("", golden)
    assert re.findall(r"#include <(.*)>", golden) == ["stdint.h", "avr/pgmspace.h"]


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("method", ["additive", "owod", "forest"])
def test_cppcheck_finds_nothing_in_the_header_or_the_firmware(models, tmp_path, method, optimize):
    need("cppcheck")
    for name, content in (model_header(models[method], optimize) | link_sources(models[method])).items():
        (tmp_path / name).write_bytes(content)
    sources = ["firmfit_link.c"]
    if (method, optimize) == ("additive", "speed"):  # the rest is the same for every model
        sources += [*FOLDER.glob("boards/*/*.c"), *FOLDER.glob("start/*.c")]
    options = [
        "--enable=warning,style,performance,portability",
        "--error-exitcode=1",
        "--inline-suppr",
        "--quiet",
    ]
    includes = [f"-I{FOLDER / 'start'}", f"-I{FOLDER / 'families'}", "-I."]
    run("cppcheck", *options, "--std=c99", *includes, *sources, cwd=tmp_path)


@pytest.mark.parametrize("cc", ["gcc", "zig"])
def test_the_m4s_dsp_instructions_give_the_same_bits(tmp_path, cc):
    need_board("stm32f4", "qemu")
    ends = {"a": [-900, 700], "b": [1, 9000], "c": [0, 4000], "d": [-7000, -2], "e": [500, 3000]}
    slopes = dict(zip(ends, [1.3, -0.7, 0.9, -1.1, 0.6], strict=True))
    model = from_coefficients(pd.DataFrame(ends), slopes, 0.5)
    write_application(tmp_path, [model], ["speed"])
    m4 = BOARDS["stm32f4"].cpu.gcc_flags
    for language in C99, CXX11:
        assembly = run(
            "arm-none-eabi-gcc", *m4, *language, *WARNINGS, "-O2", "-S", "-o-", "all.c", cwd=tmp_path
        )
        assert assembly.count("smlad") >= 2
    with connect(model, board="stm32f4", cc=cc) as device:
        assert_same_records(device, any_bits(model, 600))
