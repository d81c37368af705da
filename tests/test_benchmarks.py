"""What a count of the benchmarks includes, against the CPUs' manuals."""

import numpy as np
import pytest

from support import ROOT, need_board

THREE_NOPS = """
#include <stdint.h>
typedef uint8_t record_t;
#define ANSWER(result) (result)
uint8_t PREDICT(const record_t *record)
{
    (void)record;
    __asm__ volatile("nop\\n nop\\n nop");
    return 0;
}
"""


# Three no-ops, a load of the result and a return. On an ATmega328P, RET takes four cycles, and the others one.
# On an ATmega2560, it takes five.
@pytest.mark.parametrize(
    ("board", "emulator", "cost"), [("uno", "simavr", 8), ("mega", "simavr", 9), ("microbit", "qemu", 5)]
)
def test_the_benchmarks_count_a_predictors_return(board, emulator, cost, monkeypatch):
    need_board(board, emulator)
    monkeypatch.syspath_prepend(ROOT)  # the benchmarks are not installed
    from benchmarks.harness import Predictor, measure

    found = measure(Predictor(THREE_NOPS, bytes(2), np.zeros(2, dtype=bool)), board)
    assert found.mean == found.worst == cost
