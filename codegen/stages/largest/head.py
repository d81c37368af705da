"""The head of several classes in C: their labels, the winner and its lead, and the probabilities."""

from ....trainer.heads import shares, softmax
from ....trainer.heads.calibration import CERTAIN, NO_PROBABILITY
from ....trainer.heads.largest import FIRST_CLASS, IntegerLargestHead, LargestHead
from ....trainer.heads.results import Label
from ....trainer.heads.shares import IntegerLinearShares, IntegerLogisticShares
from ....trainer.heads.softmax import IntegerSoftmax
from ....trainer.model.model import Model
from ....trainer.support.arrays import Ints
from ...c.identifiers import model_prefix, name_classes
from ...c.literals import signed, string_literal
from ...c.rom import array
from ...interface import channels_of
from ...units import any_of
from ..approximation import source_claims
from ..protocol import SCORE_FACTOR, Draw, HeadStage
from .records import near_ties, one_per_class

# By the kind of calibration, the template that gives each class its weight.
_WEIGHINGS = {
    IntegerSoftmax: "softmax.h",
    IntegerLogisticShares: "logistic_shares.h",
    IntegerLinearShares: "linear_shares.h",
}


class LargestStage(HeadStage):
    folder = "largest"
    score_factor = SCORE_FACTOR
    effect_meaning = "The term is what that input adds to the lead, beside a missing one."

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        head, prefix = model.head_as(LargestHead), model_prefix(model.name)
        names = head.score_names
        subject = f'"{head.target}"' if head.target else "the label"
        quoted = [f'"{name}"' for name in names]
        self.purpose = f"Classifies: {self.things} by whether {subject} is {any_of(quoted)}."
        self.constants = name_classes(model.inputs, names, channels_of(model))
        self.label_constants = dict(enumerate(self.constants, FIRST_CLASS))
        self.numbers = {
            "NO_RESULT": signed(Label.NO_RESULT.value),
            **{constant: signed(label) for label, constant in enumerate(self.constants, FIRST_CLASS)},
            "CLASS_COUNT": f"{len(names)}u",
            "CERTAIN": signed(CERTAIN),
            "NO_PROBABILITY": signed(NO_PROBABILITY),
        }
        self.texts = {
            f"{constant}_NAME": string_literal(name)
            for constant, name in zip(self.constants, names, strict=True)
        }
        self.calibration = model.head_as(IntegerLargestHead).calibration
        self.weighing = self.template(_WEIGHINGS[type(self.calibration)]) if self.calibration else None
        self.weighs_by_costs = not isinstance(self.calibration, IntegerLinearShares)
        self.softmax, self.tail_cell_bits = softmax, shares.TAIL_CELL_BITS
        offsets = self.calibration.offsets if isinstance(self.calibration, IntegerSoftmax) else []
        self.offsets = array(prefix, "class_costs", offsets, quoted)
        self.weights = array(prefix, "class_weights", softmax.WEIGHTS)
        self.tails = array(prefix, "class_tails", shares.TAILS)
        self.quotient_bits = CERTAIN.bit_length()

    def claims(self, error: str) -> list[str]:
        return [
            f"Each class's score / 2^{self.model.integer.scorer.bits} is within E = {error} of the float model's "
            f"({self.integer_error} in integer units).",
            "So both give the same label whenever the float model's winner leads by more than 2E.",
            *source_claims(self.model),
        ]

    def test_records(self, seeds: Ints, draw: Draw) -> Ints:
        return near_ties(self.model, one_per_class(self.model, seeds, draw))

    def stored_records(self, seeds: Ints, draw: Draw) -> Ints:
        return one_per_class(self.model, seeds, draw)
