"""The C of each source: one short loop over a run of samples, with its stages and tallies in locals."""

from dataclasses import dataclass

from ....trainer.signals.streams import Stage, Stream
from ....trainer.signals.tallies import ENVELOPE_BITS, OF_BEATS, OF_LEVELS, Tally
from ...c.comments import comment, noted
from ...interface import Field, Interface
from .beats import BeatFinder
from .layout import Layout


@dataclass(frozen=True)
class Source:
    words: str
    opening: list[str]  # declares the locals
    loop: list[str]  # takes one `sample`
    closing: list[str]  # stores them


def source_of(
    layout: Layout, samples: Interface, channels: tuple[int, ...], finders: list[BeatFinder]
) -> Source:
    return _Writer(layout, samples, channels, finders).source()


class _Writer:
    def __init__(
        self, layout: Layout, samples: Interface, channels: tuple[int, ...], finders: list[BeatFinder]
    ) -> None:
        self._layout, self._scaling, self._finders = layout, layout.scaling, finders
        self._p, self._P = samples.prefix, samples.prefix.upper()
        self._stream = Stream(channels=channels)
        self._fields = [samples.fields[index] for index in channels]
        self._opening: list[str] = []
        self._loop: list[str] = []
        self._closing: list[str] = []

    def source(self) -> Source:
        self._read()
        self._tally_level(self._stream, "value")
        for stage in self._layout.stages:
            if stage.channels == self._stream.channels:
                self._stage(stage)
        return Source(self._layout.stream_words(self._stream), self._opening, self._loop, self._closing)

    def _keep(self, local: str, place: str) -> None:
        self._opening.append(f"uint32_t {local} = state->{place};")
        self._closing.append(f"state->{place} = {local};")

    def _keep_tally(self, tally: Tally) -> str:
        slot = self._layout.tallies[tally]
        local, place = f"tally_{slot}", f"tallies[{slot}]"
        if tally.combination == "least":
            ceiling = self._layout.ceiling(tally)
            self._opening.append(f"uint32_t {local} = {ceiling}u - state->{place};")
            self._closing.append(f"state->{place} = {ceiling}u - {local};")
        else:
            self._keep(local, place)
        return local

    def _tallies(self, stream: Stream) -> list[Tally]:
        return [tally for tally in self._layout.tallies if tally.stream == stream]

    def _read(self) -> None:
        drop, p = self._scaling.source_drop(self._stream.channels), self._p
        if len(self._fields) == 1:
            (field,) = self._fields
            low, high = field.constant("MIN"), field.constant("MAX")
            self._opening += [
                f"const uint32_t lift = {p}_opaque({self._P}_STEPS_32({low}, 0));",
                f"const uint32_t span = {p}_opaque({self._P}_STEPS_32({low}, {high}));",
            ]
            whole = f"{p}_clip_{field.bits}(state, sample->{field.name}, lift, span)"
            note = f"steps above {low}"
        else:
            whole, note = self._squares(), "in square steps"
        if drop:
            whole, note = f"{whole} >> {drop}", f"{note}, over {2**drop}"
        self._loop.append(noted(f"const uint32_t value = {whole};", note))

    def _squares(self) -> str:
        p = self._p
        first, *others = (self._clipped_square(field) for field in self._fields)
        clipped = [f"squares = {first};", *(f"squares += {square};" for square in others)]
        safe = safe_size(self._fields)
        if safe is None:
            self._loop += [f"uint32_t {clipped[0]}", *clipped[1:]]
            return "squares"
        raw = " + ".join(f"{p}_square(sample->{field.name})" for field in self._fields)
        self._opening.append(
            noted(
                f"const uint32_t safe = {p}_opaque({safe**2}u);", f"{safe} squared: up to here, no axis clips"
            )
        )
        self._loop += [f"uint32_t squares = {raw};", f"if ({self._P}_SELDOM(squares > safe)) {{"]
        self._loop += [*(f"    {line}" for line in clipped), "}"]
        return "squares"

    def _clipped_square(self, field: Field) -> str:
        ends = f"{field.constant('MIN')}, {field.constant('MAX')}"
        return f"{self._p}_clipped_square(state, sample->{field.name}, {ends})"

    def _value(self, stream: Stream) -> str:
        """C for a stream that has no sign."""
        if not stream.stages:
            return "value"
        level, drop = f"level_{self._layout.number(stream)}", self._scaling.level_drop(stream.stages[-1])
        return f"({level} >> {drop})" if drop else level

    def _stage(self, stage: Stage) -> None:
        number = self._layout.stages[stage]
        slow = Stream(channels=stage.channels, smoothing=stage.shifts)
        fast = Stream(channels=stage.channels, smoothing=stage.shifts[:-1], highpass=stage.shift)
        self._keep(f"level_{number}", f"level_{number}")
        call = f"{self._p}_stage(&level_{number}, {self._value(stage.input)}, {stage.shift}u);"
        self._loop.append("")
        if self._tallies(fast) or fast in self._layout.signed:
            self._loop.append(
                noted(f"const int32_t swing_{number} = {call}", self._layout.stream_words(fast))
            )
            self._tally_swing(fast, number)
        else:
            self._loop.append(noted(f"(void){call}", self._layout.stream_words(slow)))
        self._tally_level(slow, self._value(slow))

    def _tally_level(self, stream: Stream, value: str) -> None:
        for tally in self._tallies(stream):
            if tally.kind in OF_LEVELS:
                self._update(tally, value)

    def _tally_swing(self, stream: Stream, number: int) -> None:
        p, swing, size = self._p, f"swing_{number}", f"size_{number}"
        if stream in self._layout.signed:
            self._keep(f"signs_{number}", f"signs_{number}")
            self._loop.append(f"signs_{number} = {p}_with_sign(signs_{number}, {swing});")
        of_sizes = [t for t in self._tallies(stream) if t.kind in ("size", "peak", "exceeding", *OF_BEATS)]
        if of_sizes:
            self._loop.append(f"const uint32_t {size} = {p}_size_of({swing});")
        for tally in of_sizes:
            if tally.kind not in OF_BEATS:
                self._update(tally, size)
        for finder in self._finders:
            if finder.stream == stream:
                self._find_beats(finder, size)

    def _update(self, tally: Tally, value: str) -> None:
        local = self._keep_tally(tally)
        if tally.kind == "exceeding":
            statement = f"if ({value} > {tally.threshold}u) {{ {local}++; }}"
        elif tally.combination == "sum":
            statement = f"{local} += {value};"
        else:
            beyond = ">" if tally.combination == "most" else "<"
            statement = f"if ({value} {beyond} {local}) {{ {local} = {value}; }}"
        self._loop.append(noted(statement, self._layout.tally_words(tally)))

    def _find_beats(self, finder: BeatFinder, size: str) -> None:
        envelope, since = f"envelope_{finder.number}", f"since_{finder.number}"
        self._keep(envelope, envelope)
        self._opening.append(f"uint32_t {since} = state->{since};")
        self._closing.append(f"state->{since} = {self._p}_in_window({since});")
        if (longest := finder.slots.get("longest")) is not None:
            place = f"state->tallies[{longest}]"
            self._closing.append(f"if (state->{since} > {place}) {{ {place} = state->{since}; }}")
        raised = f"({size} << {ENVELOPE_BITS})"
        self._loop += [
            comment(finder.words),
            f"{envelope} -= {envelope} >> {finder.detector.decay};",
            f"{since}++;",
            f"if ({self._P}_SELDOM(({size} << {ENVELOPE_BITS + 1}) > {envelope})) {{",
            f"    if ({raised} > {envelope}) {{ {envelope} = {raised[1:-1]}; }}",
            f"    if ({since} >= {finder.detector.rest}u) {{",
            f"        {self._p}_beat_{finder.number}(state, {self._p}_in_window({since}));",
            f"        {since} = 0u;",
            "    }",
            "}",
        ]


def safe_size(axes: list[Field]) -> int | None:
    """No axis is out of range while the magnitude is at most this. None if that would leave too many to clip."""
    size = min(min(-axis.input.low, axis.input.high) for axis in axes)
    largest = max(max(-axis.input.low, axis.input.high) for axis in axes)
    return size if 2 * size >= largest and all(axis.input.type == "int16" for axis in axes) else None
