"""The report of profile."""

from ..checks.profiling import Profile
from .blocks import Block, Grid, Paragraph, warnings


def _title(name: str, found: Profile) -> str:
    if found.has_alarm:
        name += " with its alarm"
    if found.hop is None:
        return f"One prediction of {name} on {found.setup}"
    calls = "one call of push"
    if found.samples_per_call not in (None, found.hop):
        calls = f"calls of push with {found.samples_per_call:,}, since the device's FIFO holds no more"
    return f"One hop of {name} on {found.setup}: {found.hop:,} samples in {calls}"


def profile_blocks(name: str, found: Profile) -> list[Block]:
    def row(title: str, value: float | None, source: str, unit: str = "") -> tuple[str, str, str]:
        if value is None:
            return title, "unavailable", ""
        return title, f"{value:,}{unit}", found.sources[source]

    rows = [
        row("flash", found.flash_bytes, "flash", " bytes"),
        row("RAM", found.ram_bytes, "ram", " bytes"),
        row("stack", found.stack_bytes, "stack", " bytes"),
    ]
    times = {
        "instructions": (found.instructions_mean, found.instructions_max, found.instructions_max_flagged),
        "cycles": (found.cycles_mean, found.cycles_max, found.cycles_max_flagged),
    }
    per_sample = {"instructions": found.instructions_per_sample, "cycles": found.cycles_per_sample}
    of_alarm = {"instructions": found.alarm_instructions_max, "cycles": found.alarm_cycles_max}
    worst = "at most" if found.max_is_bound else "worst seen"
    for unit, (mean, in_range, flagged) in times.items():
        if mean is None:
            rows.append(row(unit, None, unit))
        else:
            rows.append(
                row(f"{unit}, mean of {found.records} {'hops' if found.hop else 'records'}", mean, unit)
            )
            if found.hop:
                rows.append(row(f"{unit} per sample", per_sample[unit], "signal"))
            rows.append(row(f"{unit}, {worst} in range", in_range, "max"))
            rows.append(row(f"{unit}, {worst} with flags", flagged, "max"))
            if of_alarm[unit] is not None:
                rows.append(row("the alarm's part of those two", of_alarm[unit], "max"))
    return [
        Paragraph(_title(name, found)),
        Grid(["", "", "source"], rows, text_columns=3),
        *warnings(found.warnings),
        *(Paragraph(f"FAILED: {line}", "bad") for line in found.over_budget),
    ]
