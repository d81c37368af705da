"""Whether recordings suit a model's channels: notes for new data, and refusals for training with --like."""

from collections.abc import Sequence

from ..errors import InputError
from ..model.origin import Origin
from ..signals.front_end import FrontEnd
from ..signals.streams import Channel
from ..tables.cells import quoted
from .assembling import Cuts
from .channels import same_unit, why_too_small
from .gravity import CONVERSION, units_shown
from .layout import Layout
from .lengths import Length
from .strengths import is_familiar, why_rescaled
from .survey import Survey

_OFTEN_CLIPPED = 0.05  # of the windows
_OUTSIDE = 0.05  # the share of new samples that may lie outside an old inferred range
_OUTSIDE_DECLARED = 0.5  # or outside a declared one


def clipping_notes(channels: Sequence[Channel], cuts: Cuts) -> list[str]:
    notes = []
    for channel, share in zip(channels, cuts.clipped / len(cuts.end), strict=True):
        if share > _OFTEN_CLIPPED:
            low, high = channel.bounds
            notes.append(
                f"{quoted(channel.name)} is clipped in {share:.0%} of the windows: the model takes {low:g} to "
                f"{high:g}{channel.unit_suffix}. Is it in another unit, or is the sensor at full scale?"
            )
    return notes


def unit_notes(channels: Sequence[Channel], origin: Origin, survey: Survey) -> list[str]:
    return [
        f"{quoted(channel.name)} seems to be in another unit: {cause}."
        for channel in channels
        if (cause := _why_another_unit(channel, origin, survey))
    ]


def _why_another_unit(channel: Channel, origin: Origin, survey: Survey) -> str | None:
    """Gravity settles the matter where it shows. Otherwise sizes can only suggest it."""
    name = channel.name
    if name in origin.gravity_units and name in units_shown(survey.gravity):
        return None
    if trained := origin.strengths.get(name):
        cause = why_rescaled(trained, survey.stretches[name])
        if cause or is_familiar(trained, survey.stretches[name]):
            return cause
    return why_too_small(channel, survey.spreads[name])


def check_gravity(source: str, origin: Origin, survey: Survey, whose: str) -> None:
    for name, unit in units_shown(survey.gravity).items():
        if unit != (trained := origin.gravity_units.get(name, unit)):
            raise InputError(
                f"{source}: by the size of gravity, {quoted(name)} and its other axes are in {unit}, but {whose} "
                f"takes them in {trained}. Convert the recordings to {trained}: {CONVERSION}."
            )


def check_units(channels: Sequence[Channel], survey: Survey, whose: str) -> None:
    """Against those that EDF and WFDB files state."""
    for channel in channels:
        unit, source = survey.units.get(channel.name, ("", ""))
        if not same_unit(unit, channel.unit):
            raise InputError(
                f"{source}: {quoted(channel.name)} is in {quoted(unit)}, but {whose} has it in "
                f"{quoted(channel.unit)}. Export the recordings in that unit."
            )


def check_lengths(old: FrontEnd, window: Length | None, hop: Length | None) -> None:
    for given, samples in (window, old.window), (hop, old.hop):
        # Durations were rounded to whole hops.
        slack = samples / old.hop / 2 if given and given.in_seconds else 0
        if given and abs(given.samples(old.rate) - samples) > slack:
            raise InputError(
                f"The old model has {given.option} {samples}, not {given.text}. Leave it out, or train without --like."
            )


def kept_channels(old: FrontEnd, origin: Origin, layout: Layout, survey: Survey) -> tuple[Channel, ...]:
    """The old model's, which also learn the schema's new missing codes."""
    check_units(old.channels, survey, "the old model")
    check_gravity(layout.source.name, origin, survey, "the old model")
    for channel in old.channels:
        rules = layout.rules[channel.name]
        if not same_unit(rules.unit, channel.unit):
            cause: str | None = f"its unit is {quoted(rules.unit)}, not {quoted(channel.unit)}"
        elif rules.exponent not in (None, channel.exponent):
            cause = f"its resolution is {rules.resolution:g}, not {channel.spell(1)}"
        elif cause := _why_another_unit(channel, origin, survey):
            cause += ", as if its unit changed"
        if cause:
            raise _misfit(layout.source.name, channel, cause)
    missing = layout.questions.missing
    return tuple(
        channel.model_copy(update={"missing_texts": missing[channel.name]}) for channel in old.channels
    )


def check_ranges(channels: Sequence[Channel], cuts: Cuts) -> None:
    for channel, outside in zip(channels, cuts.clipped_samples.tolist(), strict=True):
        share = outside / cuts.survey.spreads[channel.name].present
        if share > (_OUTSIDE_DECLARED if channel.declared_range else _OUTSIDE):
            cause = f"{share:.0%} of its samples are outside the old valid range, as if its unit changed"
            raise _misfit(cuts.source.name, channel, cause)


def _misfit(source: str, channel: Channel, cause: str) -> InputError:
    return InputError(
        f"{source}, channel {quoted(channel.name)} no longer fits the old interface: {cause}. "
        "Correct the data, or train without --like and update the firmware."
    )
