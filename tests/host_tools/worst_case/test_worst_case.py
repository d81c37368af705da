"""The bound on a prediction's time, against what emulators count."""

from itertools import product

import numpy as np
import pytest

from compiling import nops
from firmfit.host_tools import build
from firmfit.host_tools.checks.connecting import DeviceOptions, Setup, open_device
from firmfit.host_tools.checks.timing import whole_costs
from firmfit.host_tools.toolchain.building import recipe_for
from firmfit.host_tools.toolchain.footprint import link_alone
from firmfit.host_tools.worst_case import NoBoundError, WorstCase, integers, intervals, paths
from firmfit.host_tools.worst_case.cells import cells_of, divided
from firmfit.host_tools.worst_case.intervals import Interval
from random_models import CODES, KIND_COUNT, RANGES, SHAPES, any_bits, random_model
from support import need_board

TOOLCHAINS = [*product(["microbit", "stm32f4", "hifive1"], ["gcc", "zig"]), ("uno", "gcc")]
DIGIT, UP_TO_300, WIDE, THREE_CODES = 0, 1, 6, len(RANGES) + 2


def counted(model, records, board, cc, optimize):
    """The compiled code, and an emulator's count for each record."""
    emulator = "simavr" if board in ("uno", "mega") else "qemu"
    need_board(board, emulator)
    elf, setup = build(model, board, cc=cc, optimize=optimize).elf, Setup()
    code = WorstCase(model, elf)
    with open_device(
        model, DeviceOptions(board=board, emulator=emulator, elf=elf), setup, counting=True
    ) as device:
        return code, whole_costs(device, setup.counter, records, code)


def each_kernel_on_each_cpu():
    """Every shape in both modes. Where a CPU has two compilers, they take turns at the modes."""
    for turn, (shape, board) in enumerate(product(SHAPES, ["microbit", "stm32f4", "hifive1"])):
        for_speed, for_size = ("zig", "gcc") if turn % 2 else ("gcc", "zig")
        yield board, for_speed, shape, "speed"
        yield board, for_size, shape, "size"
    yield from product(["uno"], ["gcc"], SHAPES, ["speed", "size"])


@pytest.mark.parametrize(("board", "cc", "shape", "optimize"), list(each_kernel_on_each_cpu()))
def test_no_record_of_a_random_model_exceeds_the_bound(board, cc, shape, optimize):
    seed = 10 * TOOLCHAINS.index((board, cc)) + SHAPES.index(shape)
    assert_bounded(shape, seed, board, cc, optimize)


@pytest.mark.parametrize(("shape", "optimize"), [("curves", "size"), ("trees", "speed"), ("network", "size")])
def test_a_megas_far_reads_and_longer_calls_are_followed(shape, optimize):
    assert_bounded(shape, 0, "mega", "gcc", optimize)


def assert_bounded(shape, seed, board, cc, optimize):
    model = random_model(shape, np.random.default_rng(seed).integers(KIND_COUNT, size=4), seed)
    records = any_bits(model, 200)
    code, costs = counted(model, records, board, cc, optimize)
    seen = costs[model.reference(records).flags == 0].max()
    assert seen <= code.bound() <= 1.3 * seen
    assert costs.max() <= code.bound(flagged_too=True) <= 1.5 * costs.max()
    # For one record there is one path, so every instruction's meaning and cost must be the emulator's.
    alone = [[Interval(value, value) for value in record[:, None]] for record in records[:10]]
    assert [code.bound_within(cells) for cells in alone] == costs[:10].tolist()


@pytest.mark.parametrize(("shape", "slack"), [("curves", 0), ("owod", 0.05), ("trees", 0.1)])
@pytest.mark.parametrize(
    ("board", "optimize"), [("microbit", "speed"), ("stm32f4", "size"), ("hifive1", "speed")]
)
def test_the_bound_is_close_to_the_maximum_over_every_record(board, optimize, shape, slack):
    model = random_model(shape, [UP_TO_300, THREE_CODES], seed=1)
    records = np.array(list(product(range(1, 301), CODES[2])))
    records = records[model.reference(records).flags == 0]
    code, costs = counted(model, records, board, "gcc", optimize)
    assert costs.max() <= code.bound() <= (1 + slack) * costs.max()


@pytest.mark.parametrize(("board", "cc"), TOOLCHAINS)
def test_a_walk_down_a_tree_ends_though_thresholds_lie_within_cells(board, cc):
    model = random_model("trees", [WIDE, WIDE, THREE_CODES], seed=1)
    records = any_bits(model, 300)
    code, costs = counted(model, records, board, cc, "size")
    assert costs.max() <= code.bound(flagged_too=True) <= 1.3 * costs.max()


def bound_of(body, board="microbit", cc="gcc"):
    """The bound of a hand-written predict, whose input runs from 0 to 9."""
    need_board(board)
    model = random_model("curves", [DIGIT], seed=1)
    assert not model.inputs[0].missing_codes
    source = f"void random_predict(const short *in) {{ volatile int out = 0; {body} }}"
    recipe = recipe_for(model, board, cc, "size")
    return WorstCase(model, link_alone(recipe, {"f.h": source.encode()}, "random_predict")).bound()


@pytest.mark.parametrize(("board", "cc"), [*TOOLCHAINS, ("mega", "gcc")])
def test_a_table_of_jumps_is_followed_to_its_dearest_case_in_range(board, cc):
    def switch(dearest):
        lengths = [1, 2, 3, 4, 5, 6, 7, dearest, 8, 9, 70]  # the last is out of range
        cases = "".join(f"case {value}: {nops(length)} break;" for value, length in enumerate(lengths))
        return bound_of(f"switch (*in) {{ {cases} }} out = 1;", board, cc)

    assert switch(31) - switch(30) == 1


@pytest.mark.parametrize("board", ["microbit", "stm32f4", "hifive1", "uno"])
def test_a_loop_runs_as_often_as_its_input_allows(board):
    def loop(length):
        return bound_of(f"for (out = 0; out < *in; out++) {{ {nops(length)} }}", board)

    assert loop(3) - loop(2) == 9


def test_an_avr_sum_of_words_overflows_only_when_it_does():
    def after_adding_one(to, length):
        skip = (
            f'__asm__ volatile("adiw %0, 1\\n brvc 1f" : "+w"(word)); {nops(length)} __asm__ volatile("1:");'
        )
        return bound_of(f"int word = {to}; {skip}", "uno")

    assert after_adding_one(32767, 6) - after_adding_one(32767, 5) == 1
    assert after_adding_one(32766, 6) == after_adding_one(32766, 5)


def test_branches_that_no_value_takes_together_do_not_add_up():
    def branches(length):
        return bound_of(
            f"if (*in < 3) {{ {nops(length)} }} out = 1; if (*(volatile short *)in > 5) {{ {nops(40)} }}"
        )

    assert branches(10) == branches(20)
    assert branches(51) - branches(50) == 1


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("while (*(volatile int *)0x40000000) {}", "may never end"),
        ("if (*in == 7) { __builtin_trap(); }", "trap"),
        ("if (*in) { short less = *in - 1; random_predict(&less); out = 1; }", "recursive"),
        ("volatile char row[10]; row[*in] = 1;", "writes to an address"),
    ],
)
def test_code_that_cannot_be_followed_gets_no_bound(body, reason, monkeypatch):
    monkeypatch.setattr(paths, "_BASE_BLOCKS", 500)  # to give up sooner
    with pytest.raises(NoBoundError, match=reason):
        bound_of(body)


@pytest.mark.parametrize("bits", [8, 32])
@pytest.mark.parametrize("name", integers.OPERATIONS)
def test_an_operation_on_intervals_holds_its_result_on_integers(name, bits):
    random, count, top = np.random.default_rng(0), 1000, 2**bits - 1

    def operand():
        near = random.choice([0, 8, top // 2, top, *random.integers(top, size=4)], count)
        low = (near + random.integers(-9, 9, count)).clip(0, top)
        high = np.minimum(
            low + random.integers(2 ** random.integers(0, bits + 1, count) * (low % 2) + 1), top
        )
        return Interval(low, high), random.integers(low, high + 1)

    (a, a_values), (b, b_values) = operand(), operand()
    if name in ("SUBPIECE", "UnsignedSaturate"):  # their second operand is a small constant
        b_values = random.integers(bits // 8, size=count)
        b = Interval(b_values, b_values)
    if name == "PIECE":  # its result is as wide as both operands
        bits = 16
        a, b = intervals.wrap(a, bits), intervals.wrap(b, bits)
        a_values, b_values = a_values % 2**bits, b_values % 2**bits
    result_bits = 32 if name in ("PIECE", "INT_SEXT") else bits
    low, high = intervals.wrap(intervals.OPERATIONS[name](a, b, bits), result_bits)
    pairs = zip(a_values.tolist(), b_values.tolist(), strict=True)
    exact = np.array([integers.OPERATIONS[name](x, y, bits) % 2**result_bits for x, y in pairs])
    assert ((low <= exact) & (exact <= high)).all()


@pytest.mark.parametrize("kind", range(KIND_COUNT))
def test_cells_cover_the_values_that_they_stand_for(kind):
    for seed in range(4):
        (input,) = random_model("curves", [kind], seed).inputs
        every = divided(cells_of(input, flagged_too=True), [0, 5])
        assert (every.low[0], every.high[-1]) == (np.iinfo(input.type).min, np.iinfo(input.type).max)
        assert (every.low[1:] == every.high[:-1] + 1).all()
        values = np.arange(input.low, input.high + 1)
        in_range = np.concatenate(
            [np.arange(low, high + 1) for low, high in zip(*cells_of(input, False), strict=True)]
        )
        assert np.array_equal(in_range, values[input.locate(values)[1] == 0])
