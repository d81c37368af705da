"""What a run of `verify` found."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self

from ...trainer.errors import CheckError, ToolError
from ...trainer.heads.results import Results
from ...trainer.signals.alarm import AlarmState
from ...trainer.support.arrays import Ints
from ...trainer.support.plurals import counted
from ..link.exchange import LinkCounts
from .choosing import Choice, Part
from .connecting import Setup

Fault = Literal["tool", "link", "protocol", "model", "firmware", "reset", "quantisation"]
TOOL_FAULTS = ("tool", "link", "protocol")  # these say nothing about the model on the device
MOST_EXAMPLES = 5


@dataclass(frozen=True)
class Answer:
    score: int
    label: int
    flags: int

    @classmethod
    def of(cls, results: Results, index: int) -> Self:
        return cls(int(results.score[index]), int(results.label[index]), int(results.flags[index]))


@dataclass(frozen=True)
class Mismatch:
    """A test vector carries its values. A user's record is known by its place alone, since logs get shared."""

    record: str
    device: Answer | None  # None where push ends no window
    reference: Answer | None
    inputs_at_fault: list[str]
    values: dict[str, str] | None


@dataclass
class SignalCounts:
    """What the device has answered of a signal model's samples."""

    choice: Choice | None = None  # what was to be sent of the user's recordings
    windows: int = 0  # this and the next are of those
    samples: int = 0
    test_windows: int = 0
    most_windows_in_a_call: int = 0
    other_mismatches: int = 0  # in long calls, and in calls that should end no window

    @property
    def sent_parts(self) -> list[Part]:
        """Those of the choice, as far as the run got."""
        parts, left = [], self.windows
        for part in self.choice.parts if self.choice else []:
            if left > 0:
                parts.append(replace(part, windows=min(part.windows, left)))
            left -= part.windows
        return parts

    @property
    def sent(self) -> str:
        """How much of the recordings, in words."""
        assert self.choice
        if self.windows < self.choice.chosen_windows:
            return f"{self.windows:,} of {self.choice.windows:,} windows, since the run ended early"
        return str(self.choice)

    def as_dict(self) -> dict[str, Any]:
        content = {name: value for name, value in vars(self).items() if name != "choice"}
        if self.choice is None:
            return content
        return content | {
            "sent": self.sent,
            "seed": self.choice.seed,
            "recordings_in_data": self.choice.recordings,
            "windows_in_data": self.choice.windows,
            "windows_not_sent": self.choice.windows - self.windows,
            "recordings": [
                {
                    "recording": part.recording,
                    "first_window": part.windows_before + 1,
                    "windows": part.windows,
                    "windows_in_data": part.of_windows,
                }
                for part in self.sent_parts
            ],
        }


def state_text(state: int) -> str:
    """As `predict` writes it. A faulty device may send any byte."""
    names = {each.value: each.name.lower() for each in AlarmState}
    return names.get(state, f"state {state}")


@dataclass(frozen=True)
class AlarmMismatch:
    place: str
    device: str
    reference: str


@dataclass
class AlarmCounts:
    """After how many results the alarm's state has been compared."""

    made: int = 0  # made-up results, and windows of test signals
    of_data: int = 0  # the user's rows or windows
    raised_in_data: int = 0
    mismatches: int = 0
    examples: list[AlarmMismatch] = field(default_factory=list)
    refractory_is_cut_short: bool = False  # it is too long to wait out, so its counter was moved on
    positive_windows: int = 0  # that came through push
    is_complete: bool = False  # or else the run has ended early

    @property
    def difference(self) -> str:
        return f"The firmware's alarm differs from the reference in {counted(self.mismatches, 'place')}."

    def add_example(self, place: str, device: str, reference: str) -> None:
        if len(self.examples) < MOST_EXAMPLES:
            self.examples.append(AlarmMismatch(place, device, reference))

    def as_dict(self) -> dict[str, Any]:
        return {
            "alarm_states": self.made + self.of_data,
            "alarm_states_in_data": self.of_data,
            "alarms_in_data": self.raised_in_data,
            "alarm_mismatches": self.mismatches,
            "alarm_examples": [asdict(example) for example in self.examples],
            "alarm_refractory_cut_short": self.refractory_is_cut_short,
        }


@dataclass
class Verification:
    model: str
    fingerprint: str
    bound: float  # E
    rounding_bound: float
    metrics: dict[str, float]  # cross-validated when the model was trained
    setup: Setup = field(default_factory=Setup)
    link: LinkCounts = field(default_factory=LinkCounts)
    planned: int = 0
    vectors: int = 0  # this and the next count what the device has answered
    rows: int = 0
    mismatches: int = 0
    examples: list[Mismatch] = field(default_factory=list)
    largest_error: float = 0.0
    rows_labelled_otherwise: int = 0  # by the float model, on the unrounded values
    data_metrics: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # about the rows, and no reason to fail
    problems: list[tuple[Fault, str]] = field(default_factory=list)
    seconds: float = 0.0
    failed_records: list[Ints] = field(default_factory=list, repr=False)
    failed_runs: list[Ints] = field(default_factory=list, repr=False)  # each up to its first failure
    signals: SignalCounts | None = None
    alarm: AlarmCounts | None = None

    @property
    def records(self) -> int:
        """A window counts as one."""
        windows = self.signals.windows + self.signals.test_windows if self.signals else 0
        return self.vectors + self.rows + windows

    @property
    def has_sent_all(self) -> bool:
        return self.records >= self.planned

    @property
    def passed(self) -> bool:
        return not self.problems and self.records == self.planned > 0

    @property
    def fault(self) -> Fault | None:
        return self.problems[0][0] if self.problems else None

    @property
    def status(self) -> int:
        """The command's exit status."""
        if self.passed:
            return 0
        return ToolError.status if self.fault in TOOL_FAULTS else CheckError.status

    def as_dict(self) -> dict[str, Any]:
        """Everything but users' values, ready for JSON."""
        content = {
            name: value
            for name, value in vars(self).items()
            if name not in ("failed_records", "failed_runs", "signals", "alarm", "setup", "link")
        }
        if not self.records:
            content["largest_error"] = None
        if not self.records and self.signals:  # a table's labels are compared before the device is asked
            content["rows_labelled_otherwise"] = None
        return {
            "passed": self.passed,
            "fault": self.fault,
            "records": self.records,
            **content,
            **(self.signals.as_dict() if self.signals else {}),
            **(self.alarm.as_dict() if self.alarm else {}),
            **self.setup.as_dict(),
            **asdict(self.link),
            "examples": [asdict(example) for example in self.examples],
            "problems": [{"fault": fault, "message": message} for fault, message in self.problems],
        }
