"""A model's front end, as its templates print it."""

from dataclasses import dataclass

import numpy as np

from ....trainer.model.model import Model, Optimize
from ....trainer.signals import features as definition
from ....trainer.signals.front_end import NO_FEATURE
from ....trainer.signals.streams import Stream
from ....trainer.signals.tallies import UNEVEN_SHIFT
from ...c.comments import noted
from ...interface import Field, Interface
from .beats import BeatFinder, beat_finders
from .features import Finished, finished
from .layout import WORD_BITS, Layout
from .probe import Probe, probe_of
from .signs import counting_lines
from .sources import Source, source_of
from .words import WORDS

# Up to so many that every sample updates, one loop on the state is much slower, and hardly smaller.
_FEW_VARIABLES = 10


@dataclass(frozen=True)
class Watch:
    """Channels of one width that lie side by side in a sample, and must not stick."""

    first: int  # among the watched ones of that width
    fields: list[Field]

    @property
    def bits(self) -> int:
        return self.fields[0].bits


class FrontEndStage:
    definition = definition
    uneven_shift = UNEVEN_SHIFT
    words = WORDS

    def __init__(self, model: Model, interface: Interface, optimize: Optimize) -> None:
        front_end, samples = model.front_end, interface.samples
        assert front_end
        assert samples
        self.layout = layout = Layout(front_end)
        self.pace, self.skips = front_end.pace, front_end.stride > 1
        # The macros for how many samples are read.
        stem = f"{interface.prefix.upper()}_READ" if self.skips else interface.prefix.upper()
        self.hop, self.window = f"{stem}_HOP", f"{stem}_WINDOW"
        self.used = [samples.fields[index] for index in front_end.used]
        self.finders: list[BeatFinder] = beat_finders(layout)
        variables = len(layout.stages) + len(layout.signed) + len(layout.tallies) - len(layout.of_signs)
        self.is_for_speed = optimize == "speed"
        self.has_locals = self.is_for_speed or variables <= _FEW_VARIABLES
        self.sources: list[Source] = [
            source_of(layout, samples, own, self.finders, self.has_locals) for own in layout.sources
        ]
        self.clipped_bits = sorted({samples.fields[own[0]].bits for own in layout.sources if len(own) == 1})
        self.has_magnitude = any(len(own) > 1 for own in layout.sources)
        self.steps = {step for source in self.sources for step in source.steps}
        has_extremes = any(tally.combination != "sum" for tally in layout.tallies)
        self.has_extremes = bool(self.finders) or (has_extremes and not self.has_locals)
        self.has_logarithm = any(feature.is_logarithm for feature in front_end.features)
        self.cuts_hops = bool(layout.signed) and layout.read.hop > WORD_BITS
        # One more loop, so that a hop has one search for a stuck channel, and not one per word of signs.
        self.cuts_runs = self.cuts_hops and self.is_for_speed
        self.counting = counting_lines(layout, interface.prefix)
        self.seeding = _seeding_lines(layout, self.finders, interface.prefix)
        self.watches = _watches(
            [field for field in self.used if not front_end.channels[field.index].may_stick]
        )
        self.watched = {
            bits: sum(len(watch.fields) for watch in self.watches if watch.bits == bits)
            for bits in sorted({watch.bits for watch in self.watches}, reverse=True)
        }
        self.features: list[Finished] = [
            finished(layout, feature, field)
            for feature, field in zip(front_end.features, interface.fields, strict=True)
        ]
        self.stuck_score = int(model.reference(np.full((1, len(model.inputs)), NO_FEATURE)).score[0])
        self.probe: Probe = probe_of(model, front_end, samples)


def front_end_of(model: Model, interface: Interface, optimize: Optimize) -> FrontEndStage | None:
    return FrontEndStage(model, interface, optimize) if model.front_end else None


def _watches(fields: list[Field]) -> list[Watch]:
    watches: list[Watch] = []
    for field in sorted(fields, key=lambda field: field.offset):
        if not watches or watches[-1].bits != field.bits:
            watches.append(Watch(0, [field]))
        elif watches[-1].fields[-1].offset + field.bits // 8 == field.offset:
            watches[-1].fields.append(field)
        else:
            watches.append(Watch(watches[-1].first + len(watches[-1].fields), [field]))
    return watches


def _seeding_lines(layout: Layout, finders: list[BeatFinder], prefix: str) -> list[str]:
    """A level settles at its input times 2^shift, so each is its source's first value times a power of two."""
    text, firsts = [], {}
    for stage, number in layout.stages.items():
        if stage.channels not in firsts:
            firsts[stage.channels] = first = f"first_{layout.sources.index(stage.channels)}"
            source = layout.stream_words(Stream(channels=stage.channels))
            text.append(noted(f"const uint32_t {first} = state->level_{number};", source))
        kept = sum(before.shift - layout.scaling.level_drop(before) for before in stage.input.stages)
        text.append(f"state->level_{number} = {firsts[stage.channels]} << {kept + stage.shift};")
    for word, streams in ("signs", layout.lagged), ("earlier_signs", layout.delayed):
        for stream in streams:
            text.append(f"state->{word}_{layout.number(stream)} = {prefix.upper()}_NONE_BELOW;")
    for finder in finders:
        text += [f"state->{name}_{finder.number} = 0u;" for name in ("envelope", "since")]
        if finder.counts_first_beats:
            text.append(f"state->seen_{finder.number} = 0u;")
    return text
