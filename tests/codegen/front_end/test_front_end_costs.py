"""A guard against regressions. The ceilings are 2% above what Debian 12's GCC made of these models."""

import pytest

from firmfit.host_tools import profile
from support import need_board
from typical_front_ends import FEW, MORE, activity_model, rhythm_model

COMPILER = "arm-none-eabi-gcc 12.2.1"
MODELS = {
    "few": lambda: activity_model(FEW),
    "stride": lambda: activity_model(FEW, window=512, stride=8),
    "more": lambda: activity_model(MORE),
    "beats": rhythm_model,
}


@pytest.mark.parametrize(
    ("name", "board", "optimize", "instructions_per_sample", "flash", "ram"),
    [
        ("few", "microbit", "speed", 43.4, 1350, 96),
        ("stride", "microbit", "speed", 13.0, 1355, 184),
        ("more", "microbit", "size", 251.2, 2146, 288),
        ("more", "nrf52840dk", "speed", 136.0, 3069, 288),
        ("beats", "nrf52840dk", "speed", 17.9, 788, 52),
    ],
)
def test_no_front_end_has_grown(name, board, optimize, instructions_per_sample, flash, ram):
    need_board(board)
    found = profile(MODELS[name](), board=board, optimize=optimize)
    if found.setup.compiler != COMPILER:
        pytest.skip(f"the ceilings are those of {COMPILER}")
    assert found.instructions_per_sample <= instructions_per_sample
    assert found.flash_bytes <= flash
    assert found.ram_bytes <= ram
