"""How a kernel's functions are given a record.

A front end's features are always in range, so NAME_push needs no screening. In a signal model's header, each function
that takes the record `in` therefore also takes `screens`, which `quick.py` and `macros.j2` test. It is a constant
at every call, so the compiler leaves the screening out of NAME_push, while NAME_predict keeps it.
"""

from dataclasses import dataclass

from ...interface import Interface


@dataclass(frozen=True)
class Record:
    parameters: str
    arguments: str
    scorer: str  # the kernel's main function, less the model's prefix


def record_of(interface: Interface) -> Record:
    parameter = f"const {interface.prefix}_input_t *in"
    if interface.samples is None:
        return Record(parameter, "in", "sums")
    return Record(f"{parameter}, int screens", "in, screens", "scorer")
