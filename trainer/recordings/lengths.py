"""The window and the hop, which users give in samples or as durations."""

import math
import re
from dataclasses import dataclass

from ..errors import InputError
from ..signals.front_end import MAX_HOPS, MAX_WINDOW

_LENGTH = re.compile(
    r"(?P<count>\d{1,12})(\.0*)?|(?P<amount>\d{0,12}[.,]?\d{1,20}) ?(?P<unit>ms|s|sec|min|h)"
)
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3} ?[a-z]+")
_SECONDS = {"ms": 1e-3, "s": 1.0, "sec": 1.0, "min": 60.0, "h": 3600.0}


@dataclass(frozen=True)
class Length:
    option: str
    text: str
    amount: float
    in_seconds: bool

    def samples(self, rate: float | None) -> float:
        if not self.in_seconds:
            return self.amount
        if rate is None:
            raise InputError(
                f"{self.option} {self.text} needs a rate. Give --rate or --time, or give a number of samples."
            )
        return self.amount * rate


def parse_length(option: str, given: int | str | None) -> Length | None:
    if given is None:
        return None
    text = str(given).strip().lower()
    if _MAY_BE_THOUSANDS.fullmatch(text):
        raise InputError(
            f'In {option} "{given}", the comma could mark thousands or decimals. Leave it out, or write a point.'
        )
    if found := _LENGTH.fullmatch(text):
        amount = float(found["count"] or found["amount"].replace(",", ".")) * _SECONDS.get(found["unit"], 1)
        if amount > 0:
            return Length(option, text, amount, in_seconds=found["unit"] is not None)
    raise InputError(
        f'{option} is a number of samples, such as 128, or a duration, such as 2.56s or 500ms, not "{given}".'
    )


def window_and_hop(window: Length, hop: Length | None, rate: float | None) -> tuple[int, int, list[str]]:
    """In samples, with a note if durations had to be rounded."""
    exact_window, exact_hop = window.samples(rate), (hop or window).samples(rate)
    samples, step = round(exact_window), round(exact_hop)
    hops = exact_window / exact_hop
    if window.in_seconds and step and math.isclose(hops, round(hops)):
        samples = round(hops) * step
    if not 2 <= samples <= MAX_WINDOW:
        raise InputError(
            f"A window has 2 to {MAX_WINDOW:,} samples, and --window {window.text} has {samples:,}."
        )
    if not step or samples % step or samples // step > MAX_HOPS:
        fitting = [samples // count for count in range(1, MAX_HOPS + 1) if samples % count == 0]
        raise InputError(
            f"A window must be a whole number of hops, and at most {MAX_HOPS}. This one has {samples:,} samples, "
            f"and the hop {step:,}. The nearest that fits is --hop {min(fitting, key=lambda fit: abs(fit - step))}."
        )
    if math.isclose(samples, exact_window) and math.isclose(step, exact_hop):
        return samples, step, []
    return (
        samples,
        step,
        [f"In whole samples at {rate:g} Hz, the window is {samples:,} and the hop {step:,}."],
    )
