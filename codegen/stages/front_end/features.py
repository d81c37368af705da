"""From a window's tallies to its features: the C of each, and what its number means."""

from dataclasses import dataclass

from ....trainer.inputs.input import to_steps
from ....trainer.signals.features import Feature
from ....trainer.signals.tallies import Tally
from ....trainer.signals.words import describe_feature
from ...interface import Field
from .layout import Layout

_QUANTITIES = {
    "total": "the sum of its values",
    "least": "that value",
    "most": "that value",
    "range": "that range",
    "size": "the sum of its sizes",
    "peak": "its largest size",
    "beats": "that number",
    "uneven": "that number",
    "longest": "that time in samples",
    "shortest": "that time in samples",
    "change": "the sum of the changes, in samples",
}
_OF_AMPLITUDES = ("total", "least", "most", "range", "size", "peak")


@dataclass(frozen=True)
class Finished:
    field: Field
    words: str
    unit: str  # how its number follows from the signal
    code: str  # C for it, from the window's `tallies`


def finished(layout: Layout, feature: Feature, field: Field) -> Finished:
    first, *others = (_tally(layout, tally) for tally in feature.tallies)
    code, lift = f"({first} - {others[0]})" if others else first, feature.lift(layout.scaling)
    quantity = _QUANTITIES.get(feature.pool, "a count of samples")
    if feature.pool in _OF_AMPLITUDES:
        quantity += f", {_unit(layout, feature)}"
    if lift:
        code = f"{code} << {lift}" if lift > 0 else f"{code} >> {-lift}"
        quantity += f", {'times' if lift > 0 else 'over'} {2 ** abs(lift)}"
    if feature.is_logarithm:
        code, quantity = f"{field.prefix}_logarithm({code})", f"the logarithm of {quantity}"
    code = f"{field.prefix}_as_feature({code})"
    return Finished(field, describe_feature(feature, layout.front_end), quantity, code)


def _tally(layout: Layout, tally: Tally) -> str:
    kept = f"tallies[{layout.tallies[tally]}]"
    return f"({layout.ceiling(tally)}u - {kept})" if tally.combination == "least" else kept


def _unit(layout: Layout, feature: Feature) -> str:
    """in steps of 0.00025 g above -2.000 g."""
    stream = feature.stream
    channel, gain = layout.front_end.channels[stream.channels[0]], layout.scaling.gain(stream)
    if len(stream.channels) > 1:
        return f"in steps of {to_steps(1 / gain, -channel.exponent * 2):.4g}{channel.unit_suffix} squared"
    unit = f"in steps of {to_steps(1 / gain, -channel.exponent):.4g}{channel.unit_suffix}"
    if stream.is_signed or feature.pool == "range":
        return unit
    return f"{unit} above {channel.spell(channel.low)}{channel.unit_suffix}"
