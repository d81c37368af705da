"""What a run of `verify` found."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from ...trainer.errors import CheckError, ToolError
from ...trainer.heads.results import Results
from ...trainer.support.arrays import Ints
from ..link.exchange import LinkCounts
from .connecting import Setup

Fault = Literal["tool", "link", "protocol", "model", "firmware", "reset", "quantisation"]
TOOL_FAULTS = ("tool", "link", "protocol")  # these say nothing about the model on the device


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
    """A test vector carries its values. A user's record is known by its row alone, since logs get shared."""

    record: str
    device: Answer
    reference: Answer
    inputs_at_fault: list[str]
    values: dict[str, str] | None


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

    @property
    def records(self) -> int:
        return self.vectors + self.rows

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
            if name not in ("failed_records", "setup", "link")
        }
        return {
            "passed": self.passed,
            "fault": self.fault,
            "records": self.records,
            **content,
            **self.setup.as_dict(),
            **asdict(self.link),
            "examples": [asdict(example) for example in self.examples],
            "problems": [{"fault": fault, "message": message} for fault, message in self.problems],
        }
