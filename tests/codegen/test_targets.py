"""Headers on CPUs that a pointer or an instruction set makes awkward: large AVRs, and any Arm under Clang."""

from functools import partial

import pytest
from elftools.elf.elffile import ELFFile

from compiling import WARNINGS, run, write_application
from firmfit.codegen.header import header
from firmfit.host_tools import build, connect
from firmfit.host_tools.toolchain.building import TooLargeError
from random_models import SCORERS, any_bits, assert_same_answers, random_model, two_lines
from random_networks import random_network
from same_bits import assert_same_records
from signal_models import walker
from support import need, need_board

BANK = 2**16  # what an AVR's pointer reaches
WITH_ASSEMBLY = ["curves-classes", "network"]


def _symbols(elf):
    with elf.open("rb") as stream:
        symbols = ELFFile(stream).get_section_by_name(".symtab").iter_symbols()
        return {each.name: range(each["st_value"], each["st_value"] + each["st_size"]) for each in symbols}


def _tables(elf):
    return [place for name, place in _symbols(elf).items() if name.startswith("random_weights")]


def _after_other_data(text, size, folder):
    """The header, in a program that keeps so many bytes of its own in PROGMEM."""
    ballast = f"""
        __asm__(".section .progmem.data,\\"a\\"\\n own_data: .zero {size}\\n .size own_data, {size}\\n"
                ".section .init8,\\"ax\\"\\n ldi r30, lo8(own_data)\\n .text");
    """
    (folder / "random.h").write_text(ballast + text)
    return folder / "random.h"


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("shape", ["owod", "curves-classes", "network", "trees-classes"])
def test_tables_behind_130_kb_of_a_sketchs_own_data_are_read_right(tmp_path, shape, optimize):
    need_board("mega")
    model = random_model(shape, [1, 6, 10], 2)
    elf = build(model, "mega", header=_after_other_data(header(model, optimize), 2 * BANK, tmp_path)).elf
    assert _symbols(elf)["random_questions"].start > 2 * BANK
    with connect(model, board="mega", elf=elf) as device:
        assert_same_records(device, any_bits(model, 30))


def _wide_network(monkeypatch, hidden):
    monkeypatch.setitem(SCORERS, "network", partial(random_network, hidden=hidden))
    return random_model("network", [1, 2], 1)


@pytest.mark.parametrize("optimize", ["speed", "size"])
def test_tables_of_more_than_64_kb_are_read_right_and_leave_the_first_64_kb_to_others(
    tmp_path, monkeypatch, optimize
):
    need_board("mega")
    model = _wide_network(monkeypatch, [106] * 4)
    elf = build(model, "mega", header=_after_other_data(header(model, optimize), 1000, tmp_path)).elf
    tables = _tables(elf)
    assert sum(map(len, tables)) > BANK
    assert any(BANK - 1 in table and BANK in table for table in tables)
    assert _symbols(elf)["own_data"].stop <= min(table.start for table in tables)
    records = any_bits(model, 2)
    with connect(model, board="mega", elf=elf, timeout=60) as device:
        assert_same_answers(device.predict(records), model.reference(records))


def test_a_table_that_no_avr_can_index_is_refused(monkeypatch):
    need_board("mega")
    with pytest.raises(TooLargeError, match="at most 32,767 bytes on an AVR"):
        build(_wide_network(monkeypatch, [130, 130]), "mega")


def test_firmware_that_would_overwrite_the_boot_loader_is_refused(tmp_path):
    need_board("mega")
    model = random_model("curves", [1], 0)
    with pytest.raises(TooLargeError, match="the boot loader leaves 253,952"):
        build(model, "mega", header=_after_other_data(header(model), 253_000, tmp_path))


def _assembly(folder, *command):
    return run(*command, *WARNINGS, "-S", "-o-", "all.c", cwd=folder)


@pytest.mark.parametrize("language", ["-xc -std=c99 -O0", "-xc++ -std=c++11 -Os"])
def test_far_reads_give_no_warning_and_small_avrs_do_without_them(tmp_path, language):
    need("avr-gcc")
    write_application(tmp_path, [random_model(shape, [1, 10], 2) for shape in ("trees", "network")])
    large, small = (
        _assembly(tmp_path, "avr-gcc", f"-mmcu={chip}", *language.split()).split()
        for chip in ("atmega1284p", "atmega644p")  # 128 and 64 KB
    )
    assert ("elpm" in large, "lpm" in large) == (True, False)
    assert ("elpm" in small, "lpm" in small) == (False, True)


@pytest.mark.parametrize(
    ("target", "has_dsp"),
    [
        ("-march=armv4t -mthumb", False),
        ("-march=armv6 -mthumb -munaligned-access", False),
        ("-march=armv6 -marm -munaligned-access", True),
        ("-march=armv6-m -mthumb", False),
        ("-march=armv7e-m -mthumb -munaligned-access", True),
    ],
)
def test_clang_assembles_all_that_a_header_gives_it_on_any_arm(tmp_path, target, has_dsp):
    need("clang")
    models = [two_lines(), walker(), *(random_model(shape, [1, 5, 10], 2) for shape in WITH_ASSEMBLY)]
    write_application(tmp_path, models, ["speed"])
    clang = ["clang", "--target=arm-none-eabi", *target.split(), "-mfloat-abi=soft", "-ffreestanding", "-O2"]
    # Even with -S, Clang puts inline assembly through its own assembler.
    assert ("smlad" in _assembly(tmp_path, *clang)) == has_dsp
