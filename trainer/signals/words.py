"""Streams and features in words that a reader of a report or a header can follow."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..inputs.input import to_steps
from ..support.arrays import Floats
from ..support.plurals import counted
from .features import Feature
from .front_end import FrontEnd
from .pace import Pace
from .streams import Channel, Stream

_CYCLES = np.geomspace(1e-4, 0.5, 400)  # per sample
_HALF_POWER = math.sqrt(0.5)
_SHORT_NAMES = {
    "total": "mean",
    "least": "lowest",
    "most": "highest",
    "size": "energy",
    "exceeding": "large",
    "below": "negative",
    "differing": "signs",
}
_PHRASES = {
    "total": "mean of {stream}",
    "least": "lowest value of {stream}",
    "most": "highest value of {stream}",
    "range": "range of {stream}",
    "size": "energy of {stream}",
    "peak": "peak of {stream}",
    "below": "how often {stream} is negative",
    "beats": "number of beats in {stream}",
    "longest": "longest time between beats in {stream}",
    "shortest": "shortest time between beats in {stream}",
    "change": "variation of the time between beats in {stream}",
    "uneven": "number of uneven beats in {stream}",
}


def source_name(indices: Sequence[int], channels: Sequence[Channel]) -> str:
    """gyro_x, or for three axes acc magnitude."""
    names = [channels[index].name for index in indices]
    if len(names) == 1:
        return names[0]
    stem = "".join(letters[0] for letters in zip(*names, strict=False) if len(set(letters)) == 1)
    stem = re.sub(r"[ _.-]{2,}", "_", stem).strip(" _-.")
    return f"{stem or '/'.join(names)} magnitude"


def _response(stream: Stream) -> Floats:
    """How much of each of `_CYCLES` passes, as a share of the most."""
    delay = np.exp(-2j * np.pi * _CYCLES)
    response = 1 - delay if stream.is_signed else np.ones(len(delay))
    for stage in stream.stages:
        response = response / (1 - (1 - 2.0**-stage.shift) * delay)
    sizes: Floats = np.abs(response) / np.abs(response).max()
    return sizes


def _two_digits(number: float) -> str:
    return f"{float(f'{number:.2g}'):g}"


def _frequency(cycles: float, pace: Pace) -> str:
    """Of so many cycles per sample that is read."""
    period = pace.spacing / cycles  # samples
    return (
        f"{_two_digits(pace.rate / period)} Hz" if pace.rate else f"a cycle in {_two_digits(period)} samples"
    )


def _duration(read: int, pace: Pace) -> str:
    samples = read * pace.spacing
    return f"{_two_digits(1000 * samples / pace.rate)} ms" if pace.rate else counted(round(samples), "sample")


def describe_stream(stream: Stream, front_end: FrontEnd) -> str:
    """gyro_x near 2 Hz. The filters are gentle, so a band is an octave or two wide."""
    source, pace = source_name(stream.channels, front_end.channels), front_end.pace
    if not stream.stages:
        return source
    if stream.highpass == 0 and not stream.smoothing:
        return f"the change in {source}"
    response = _response(stream)
    passed = _CYCLES[response >= _HALF_POWER]
    if not stream.is_signed:
        return f"{source} below {_frequency(passed[-1], pace)}"
    if not stream.smoothing:
        return f"{source} above {_frequency(passed[0], pace)}"
    return f"{source} near {_frequency(_CYCLES[response.argmax()], pace)}"


def describe_feature(feature: Feature, front_end: FrontEnd) -> str:
    """energy of gyro_x near 2 Hz."""
    stream, pace = describe_stream(feature.stream, front_end), front_end.pace
    if feature.pool == "exceeding":
        return f"how often {stream} exceeds {_threshold(feature, front_end)}"
    if feature.other is None:
        words = _PHRASES[feature.pool].format(stream=stream)
        if feature.detector:
            rest, memory = _duration(feature.detector.rest, pace), _duration(2**feature.detector.decay, pace)
            words += f" (at least {rest} apart, against the last {memory})"
        return words
    if feature.other == feature.stream and feature.lag == 1:
        return f"how often {stream} crosses zero"
    other = "itself" if feature.other == feature.stream else describe_stream(feature.other, front_end)
    earlier = f" {_duration(feature.lag, pace)} earlier" if feature.lag else ""
    return f"how often {stream} goes against {other}{earlier}"


def _threshold(feature: Feature, front_end: FrontEnd) -> str:
    """In the channel's own unit, or for a magnitude in its square."""
    channel, axes = front_end.channels[feature.stream.channels[0]], len(feature.stream.channels)
    steps = feature.threshold / front_end.scaling.gain(feature.stream)
    if axes == 1:
        return f"{to_steps(steps, -channel.exponent):.4g}{channel.unit_suffix}"
    return f"{to_steps(steps, -2 * channel.exponent):.4g}{channel.unit_suffix} squared"


def feature_names(features: Sequence[Feature], channels: Sequence[Channel]) -> list[str]:
    """Short ones that differ, for the scorer's inputs: gyro_x_energy, gyro_x_energy_2."""
    seen: Counter[str] = Counter()
    names = []
    for feature in features:
        source = source_name(feature.stream.channels, channels).replace(" ", "_")
        name = f"{source}_{_SHORT_NAMES.get(feature.pool, feature.pool)}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return names
