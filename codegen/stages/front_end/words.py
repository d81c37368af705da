"""The C types that a loop computes in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    bits: int  # that it has at least
    unsigned: str
    signed: str


# An int is as wide as a register, so a narrow word halves the work of an AVR, and costs a 32-bit CPU nothing.
NARROW, WIDE = Word(16, "unsigned", "int"), Word(32, "uint32_t", "int32_t")
WORDS = {word.bits: word for word in (NARROW, WIDE)}
