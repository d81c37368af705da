"""The time of a prediction: its mean on a device, and its worst case, as a bound wherever one can be had."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...codegen.vectors import flagged_alike, to_records
from ...trainer.errors import CheckError
from ...trainer.support.arrays import Ints
from ...trainer.support.progress import Progress
from ..link.device import Device
from ..toolchain.boards import Counter
from ..worst_case import NoBoundError, WorstCase
from .alarm_timing import alarm_bound, hard_ticks, usual_ticks

_EMPTY_FUNCTION = "nothing"  # the link's, whose time the device takes from predict's
_STARTS, _PROBES = 100, 24  # in search of the slowest record: records to start from, and values per input
# An AVR's timer has 16 bits. The interrupt that counts an overflow is measured with predict, yet is not of it.
_TIMER_PERIOD, _INTERRUPT_CYCLES = 2**16, 64


@dataclass(frozen=True)
class Timing:
    counter: Counter
    mean: float
    max: int
    max_flagged: int
    why_no_bound: str | None = None  # if there is a reason, the maxima are only the worst seen
    alarm_max: int | None = None  # what a table model's alarm adds to each maximum

    def with_alarm(self, mean: float, most: int) -> "Timing":
        return replace(
            self,
            mean=self.mean + mean,
            max=self.max + most,
            max_flagged=self.max_flagged + most,
            alarm_max=most,
        )


def sample(records: Ints, count: int) -> Ints:
    return records[np.random.default_rng(0).permutation(len(records))[:count]]


def time_predict(
    device: Device, counter: Counter, records: Ints, elf: Path | None, progress: Progress
) -> Timing:
    """`records` are in range, and `elf` is the firmware that the device runs, if that is known."""
    if elf is None:
        return _worst_seen(device, counter, records, "the code behind a port cannot be examined")
    try:
        return _bounded(device, counter, records, WorstCase(device.model, elf), progress)
    except NoBoundError as error:
        return _worst_seen(device, counter, records, error.reason)


def whole_costs(device: Device, counter: Counter, records: Ints, code: WorstCase) -> Ints:
    """The device's count for each record, with the empty function's cost put back.

    That is a return, and with Zig a stack frame too, so only the compiled code can tell.
    """
    return counter.count(device.ticks(records)) + empty_function_excess(counter, code)


def empty_function_excess(counter: Counter, code: WorstCase) -> int:
    """What the link's empty function costs besides its return."""
    empty = code.cost_of(_EMPTY_FUNCTION)
    return 0 if empty is None else empty - counter.return_cost


def _bounded(device: Device, counter: Counter, records: Ints, code: WorstCase, progress: Progress) -> Timing:
    progress("Following every path", 0, 2)
    in_range = code.bound()
    progress("Following every path", 1, 2)
    flagged = max(code.bound(flagged_too=True), in_range)
    progress("Following every path", 2, 2)
    costs = whole_costs(device, counter, records, code)
    _check_bound(costs, in_range, counter)
    _check_bound(whole_costs(device, counter, _flagged_records(device, records[0]), code), flagged, counter)
    timing = Timing(counter, float(costs.mean()), in_range, flagged)
    if device.model.alarm is None:
        return timing
    of_alarm, excess = alarm_bound(device.model, code), empty_function_excess(counter, code)
    mean, worst_seen = _alarm_costs(device, counter, records)
    _check_bound(np.array([worst_seen + excess]), of_alarm, counter)
    return timing.with_alarm(mean + excess, of_alarm)


def _alarm_costs(device: Device, counter: Counter, records: Ints) -> tuple[float, int]:
    """The mean for the results of these records, and the worst seen."""
    usual = counter.count(usual_ticks(device, device.model.reference(records).label))
    return float(usual.mean()), int(max(usual.max(), counter.count(hard_ticks(device)).max()))


def _check_bound(costs: Ints, bound: int, counter: Counter) -> None:
    seen = int(costs.max())
    interrupts = seen // _TIMER_PERIOD if counter.unit == "cycles" else 0
    if seen > bound + interrupts * _INTERRUPT_CYCLES:
        raise CheckError(
            f"A record took {seen:,} {counter.unit}, above the bound of {bound:,}, so neither figure can be trusted. "
            "If the firmware takes no interrupts during predict, this is a fault in firmfit: please report it."
        )


def _flagged_records(device: Device, in_range: Ints) -> Ints:
    """Every input flagged alike, then only the first missing, and only the last."""
    first_missing, last_missing = in_range.copy(), in_range.copy()
    first_missing[0] = device.model.inputs[0].marker
    last_missing[-1] = device.model.inputs[-1].marker
    return np.concatenate([flagged_alike(device.model), [first_missing, last_missing]])


def _worst_seen(device: Device, counter: Counter, records: Ints, reason: str) -> Timing:
    costs = counter.count(device.ticks(records))
    in_range = _search_slowest(device, counter, records[costs.argmax()])
    flagged = int(counter.count(device.ticks(_flagged_records(device, records[0]))).max())
    timing = Timing(counter, float(costs.mean()), in_range, max(flagged, in_range), reason)
    return timing.with_alarm(*_alarm_costs(device, counter, records)) if device.model.alarm else timing


def _search_slowest(device: Device, counter: Counter, slowest_so_far: Ints) -> int:
    """Find each input's dearest value in range with the others held, and then combine them all."""
    clean = to_records(device.model, device.model.integer.scorer.corners(device.model.inputs))
    clean = clean[device.model.reference(clean).flags == 0]
    starts = np.concatenate([[slowest_so_far], sample(clean, _STARTS)])
    costs = counter.count(device.ticks(starts))
    start, worst = starts[costs.argmax()], costs.max()
    combined = start.copy()
    for index in range(len(start)):
        values = sample(np.unique(clean[:, index]), _PROBES)
        varied = np.repeat([start], len(values), axis=0)
        varied[:, index] = values
        costs = counter.count(device.ticks(varied))
        combined[index], worst = values[costs.argmax()], max(worst, costs.max())
    return int(max(worst, counter.count(device.ticks(np.array([combined]))).max()))
