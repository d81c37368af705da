"""What each detector keeps of its beats."""

from dataclasses import dataclass

from ....trainer.signals.streams import Stream
from ....trainer.signals.tallies import Detector
from .layout import Layout


@dataclass(frozen=True)
class BeatFinder:
    number: int
    stream: Stream
    detector: Detector
    words: str
    slots: dict[str, int]  # of its tallies, by their kind

    @property
    def compares_intervals(self) -> bool:
        return "change" in self.slots or "uneven" in self.slots

    @property
    def counts_first_beats(self) -> bool:
        return self.compares_intervals or "shortest" in self.slots


def beat_finders(layout: Layout) -> list[BeatFinder]:
    finders = []
    for (stream, detector), number in layout.detectors.items():
        words = (
            f"A beat in {layout.stream_words(stream)} is a size above half the envelope, "
            f"{detector.rest} or more samples after the last"
        )
        slots: dict[str, int] = {
            tally.kind: slot
            for tally, slot in layout.tallies.items()
            if (tally.stream, tally.detector) == (stream, detector)
        }
        finders.append(BeatFinder(number, stream, detector, words, slots))
    return finders
