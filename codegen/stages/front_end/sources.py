"""The C of each source: what one sample does to its stages and tallies.

For speed, each source has a short loop of its own, with its variables in locals. For size, all share one loop, which
works on the state itself.
"""

from dataclasses import dataclass, field

from ....trainer.signals.streams import Stage, Stream
from ....trainer.signals.tallies import ENVELOPE_BITS, OF_BEATS, OF_LEVELS, OF_SIGNS, Tally
from ...c.branches import indented
from ...c.comments import comment, noted
from ...interface import Field, Interface
from .beats import BeatFinder
from .layout import Layout
from .words import NARROW, WIDE, WORDS, Word


@dataclass(frozen=True)
class Source:
    words: str
    opening: list[str] = field(default_factory=list)  # before the loop
    loop: list[str] = field(default_factory=list)  # takes one `sample`
    closing: list[str] = field(default_factory=list)
    steps: set[tuple[str, int]] = field(default_factory=set)  # the functions that it calls, and their bits


def source_of(
    layout: Layout, samples: Interface, channels: tuple[int, ...], finders: list[BeatFinder], has_locals: bool
) -> Source:
    return _Writer(layout, samples, Stream(channels=channels), finders, has_locals).write()


class _Writer:
    def __init__(
        self, layout: Layout, samples: Interface, stream: Stream, finders: list[BeatFinder], has_locals: bool
    ) -> None:
        self._layout, self._stream, self._finders, self._has_locals = layout, stream, finders, has_locals
        self._p, self._P = samples.prefix, samples.prefix.upper()
        self._fields = [samples.fields[index] for index in stream.channels]
        self._source = Source(layout.stream_words(stream))
        self._levels: dict[Stage, str] = {}

    def write(self) -> Source:
        self._read()
        self._tally_level(self._stream)
        for stage in self._layout.stages:
            if stage.channels == self._stream.channels:
                self._stage(stage)
        return self._source

    def _add(self, *lines: str) -> None:
        self._source.loop.extend(lines)

    def _variable(self, place: str, word: Word, local: str = "", ceiling: int | None = None) -> str:
        """C for a member of the state inside the loop. With a `ceiling`, a local is its distance below that."""
        if not self._has_locals:
            return f"state->{place}"
        local, below = local or place, "" if ceiling is None else f"{ceiling}u - "
        loaded, stored = f"{below}state->{place}", local
        if word == NARROW:
            loaded, stored = f"(unsigned)({loaded})" if below else f"(unsigned){loaded}", f"(uint32_t){local}"
        if below:
            stored = f"{self._p}_opaque({local})"  # or GCC would keep its last two values
        self._source.opening.append(f"{word.unsigned} {local} = {loaded};")
        self._source.closing.append(f"state->{place} = {below}{stored};")
        return local

    def _call(self, step: str, word: Word, arguments: str) -> str:
        self._source.steps.add((step, word.bits))
        return f"{self._p}_{step}_{word.bits}({arguments})"

    def _counter(self, most: int) -> Word:
        return NARROW if most < 2**NARROW.bits else WIDE

    def _word(self, stream: Stream) -> Word:
        """Of its values, or of its last stage. Members of the state are all wide."""
        if not stream.stages:
            return WORDS[self._fields[0].bits] if len(self._fields) == 1 else WIDE
        stage = stream.stages[-1]
        # A swing needs one bit more than its input, for the sign.
        fits = self._layout.scaling.top(stage.input) << max(stage.shift, 1) < 2**NARROW.bits
        return self._word(stage.input) if fits and self._has_locals else WIDE

    def _constant(self, name: str, value: str) -> str:
        if not self._has_locals:
            return value
        self._source.opening.append(f"const uint32_t {name} = {self._p}_opaque({value});")
        return name

    def _tallies(self, stream: Stream) -> list[Tally]:
        return [tally for tally in self._layout.tallies if tally.stream == stream]

    def _read(self) -> None:
        drop = self._layout.scaling.source_drop(self._stream.channels)
        if len(self._fields) == 1:
            (own,) = self._fields
            low, high = own.constant("MIN"), own.constant("MAX")
            lift = self._constant("lift", f"{self._p}_steps({low}, 0)")
            span = self._constant("span", f"{self._p}_steps({low}, {high})")
            whole, note = (
                f"{self._p}_clip_{own.bits}(state, sample->{own.name}, {lift}, {span})",
                "steps above MIN",
            )
        else:
            self._square()
            whole, note = "squares", "square steps"
        if drop:
            whole, note = f"{whole} >> {drop}", f"{note}, over {2**drop}"
        self._add(noted(f"const {self._word(self._stream).unsigned} value = {whole};", note))

    def _square(self) -> None:
        first, *others = (
            f"{self._p}_clipped_square(state, sample->{own.name}, {own.constant('MIN')}, {own.constant('MAX')})"
            for own in self._fields
        )
        clipped = [f"squares = {first};", *(f"squares += {square};" for square in others)]
        size = safe_size(self._fields)
        if size is None:
            self._add(f"uint32_t {clipped[0]}", *clipped[1:])
            return
        raw = self._unclipped_squares()
        may_clip = f"if ({self._P}_SELDOM(squares > {size**2}u)) {{"
        self._add(f"uint32_t squares = {raw};", noted(may_clip, f"up to {size} squared, no axis can clip"))
        self._add(*indented(clipped), "}")

    def _unclipped_squares(self) -> str:
        x, y, z = self._fields
        squares = [f"{self._p}_square(sample->{axis.name})" for axis in (x, y, z)]
        if y.offset == x.offset + x.bits // 8:
            squares[:2] = [self._call("squares", NARROW, f"&sample->{x.name}, &sample->{y.name}")]
        return " + ".join(squares)

    def _value(self, stream: Stream) -> str:
        """C for a stream that has no sign."""
        if not stream.stages:
            return "value"
        level, drop = self._levels[stream.stages[-1]], self._layout.scaling.level_drop(stream.stages[-1])
        return f"({level} >> {drop})" if drop else level

    def _stage(self, stage: Stage) -> None:
        layout, number = self._layout, self._layout.stages[stage]
        slow = Stream(channels=stage.channels, smoothing=stage.shifts)
        fast = Stream(channels=stage.channels, smoothing=stage.shifts[:-1], highpass=stage.shift)
        word = self._word(fast)
        self._levels[stage] = level = self._variable(f"level_{number}", word)
        arguments = f"&{level}, {self._value(stage.input)}, {stage.shift}u"
        if fast in layout.signed:
            call = self._call(
                "signed_stage", word, f"{arguments}, &{self._variable(f'signs_{number}', WIDE)}"
            )
        else:
            call = self._call("stage", word, arguments)
        of_sizes = [tally for tally in self._tallies(fast) if tally.kind not in OF_SIGNS]
        words = layout.stream_words(fast if of_sizes or fast in layout.signed else slow)
        if [tally.kind for tally in of_sizes] == ["exceeding"]:
            self._count_large(of_sizes[0], word, call)
        elif of_sizes:
            size = f"size_{number}"
            self._add(noted(f"const {word.unsigned} {size} = {self._call('size', word, call)};", words))
            for tally in of_sizes:
                if tally.kind not in OF_BEATS:
                    self._update(tally, size)
            for finder in self._finders:
                if finder.stream == fast:
                    self._find_beats(finder, size)
        else:
            self._add(noted(f"(void){call};", words))
        self._tally_level(slow)

    def _tally_level(self, stream: Stream) -> None:
        for tally in self._tallies(stream):
            if tally.kind in OF_LEVELS:
                self._update(tally, self._value(stream))

    def _threshold(self, tally: Tally) -> int:
        """No size exceeds the top, which fits the stream's word."""
        return min(tally.threshold, self._layout.scaling.top(tally.stream))

    def _count_large(self, tally: Tally, word: Word, swing: str) -> None:
        """Without the swing's size, which nothing else needs."""
        slot = self._layout.tallies[tally]
        count = self._variable(f"tallies[{slot}]", NARROW, f"tally_{slot}")
        exceeds = self._call("exceeds", word, f"swing_{slot}, {self._threshold(tally)}u")
        self._add(
            noted(f"const {word.signed} swing_{slot} = {swing};", self._layout.stream_words(tally.stream)),
            noted(f"if ({exceeds} != 0u) {{ {count}++; }}", self._layout.tally_words(tally)),
        )

    def _update(self, tally: Tally, value: str) -> None:
        slot = self._layout.tallies[tally]
        ceiling = self._layout.ceiling(tally) if tally.combination == "least" else None
        word = WIDE if tally.kind in ("total", "size") else self._word(tally.stream)
        if tally.kind == "exceeding":
            word = NARROW
        kept = self._variable(f"tallies[{slot}]", word, f"tally_{slot}", ceiling)
        if tally.kind == "exceeding":
            statement = f"if ({value} > {self._threshold(tally)}u) {{ {kept}++; }}"
        elif tally.combination == "sum":
            statement = f"{kept} += {value};"
        elif self._has_locals:
            statement = f"{kept} = {self._call(tally.combination, word, f'{kept}, {value}')};"
        elif ceiling is None:
            statement = f"{self._p}_raise(&{kept}, {value});"
        else:
            statement = f"{self._p}_raise(&{kept}, {ceiling}u - (uint32_t){value});"
        self._add(noted(statement, self._layout.tally_words(tally)))

    def _find_beats(self, finder: BeatFinder, size: str) -> None:
        p, number, detector = self._p, finder.number, finder.detector
        read = self._layout.read
        envelope = self._variable(f"envelope_{number}", WIDE)
        since = self._variable(f"since_{number}", self._counter(read.window + read.hop))
        half = f"{p}_down({p}_decay(&{envelope}, {detector.decay}u), {ENVELOPE_BITS + 1}u)"
        lifted = f"(uint32_t){size} << {ENVELOPE_BITS}"
        if finder.compares_intervals:
            self._source.steps.add(("size", WIDE.bits))
        self._add(
            comment(finder.words),
            f"{since}++;",
            f"if ({self._P}_SELDOM({size} > {half})) {{",
            f"    if ({size} > ({envelope} >> {ENVELOPE_BITS})) {{ {envelope} = {lifted}; }}",
            f"    if ({since} >= {detector.rest}u) {{",
            f"        {p}_beat_{number}(state, {p}_in_window({since}));",
            f"        {since} = 0u;",
            "    }",
            "}",
        )


def safe_size(axes: list[Field]) -> int | None:
    """No axis is out of range while the magnitude is at most this. None if that would leave too many to clip."""
    size = min(min(-axis.input.low, axis.input.high) for axis in axes)
    largest = max(max(-axis.input.low, axis.input.high) for axis in axes)
    return size if 2 * size >= largest and all(axis.input.type == "int16" for axis in axes) else None
