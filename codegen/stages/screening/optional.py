"""Screening that a caller can switch off. A front end's features are always in range, so NAME_push needs none.

Kernels are written for tables, and always screen. In a signal model's header, each of their functions that takes
the record `in` also takes `screens`, which `quick.py` and `macros.j2` test. It is a constant at every call, so the
compiler leaves the screening out of NAME_push, while NAME_predict keeps it. The source has one scorer for both.
"""

import re


def with_optional_screening(kernel: str, prefix: str) -> str:
    """The C of a kernel, with that parameter in its functions and in their calls. NAME_sums becomes NAME_scorer."""
    record = f"const {prefix}_input_t *in"
    renamed = kernel.replace(f" {prefix}_sums(", f" {prefix}_scorer(")
    declared = re.sub(rf"\({re.escape(record)}\b", f"({record}, int screens", renamed)
    return re.sub(rf"\b({prefix}_\w+)\(in\b", r"\1(in, screens", declared)
