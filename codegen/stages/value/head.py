"""The value head in C: the score, rounded to the value's step."""

from decimal import Decimal

import numpy as np

from ....trainer.heads.results import Label
from ....trainer.heads.value import ESTIMATED, NO_VALUE, IntegerValueHead, ValueHead
from ....trainer.model.model import Model
from ....trainer.support.arrays import Ints
from ...c.identifiers import scale_suffix
from ...c.literals import signed
from ..approximation import source_claims
from ..protocol import Draw, HeadStage

_SEARCHED_RECORDS = 4096
_KEPT_PER_SIDE = 4


class ValueStage(HeadStage):
    folder = "value"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.quantity, self.integer = model.head_as(ValueHead).quantity, model.head_as(IntegerValueHead)
        self.subject = f'"{self.quantity.target}"' if self.quantity.target else "a value"
        self.step = format(Decimal(1).scaleb(self.quantity.exponent), "f") + self.quantity.unit_suffix
        self.purpose = f"Estimates: {self.subject}, in steps of {self.step}."
        self.point_meaning = f"of which each is {self.step}"
        self.score_member = "value" + scale_suffix(self.quantity.exponent)
        self.numbers = {
            "NO_RESULT": signed(Label.NO_RESULT.value),
            "ESTIMATED": signed(ESTIMATED),
            "NO_VALUE": signed(NO_VALUE),
        }

    def claims(self, error: str) -> list[str]:
        return [
            f"{self.score_member}, in steps of {self.step}, is within E = {error}{self.quantity.unit_suffix} "
            "of the float model's value. That includes rounding it.",
            *source_claims(self.model),
        ]

    def test_records(self, seeds: Ints, draw: Draw) -> Ints:
        """Those that come closest to a half step from each side, where the value is rounded the other way."""
        records = np.concatenate([draw(_SEARCHED_RECORDS), seeds])
        records = records[~self.model.reference(records).lacking]
        scores = self.model.integer.scorer.score(self.model.locate(records)[0])
        past_half = np.argsort((scores + self.integer.half) % 2**self.integer.shift, kind="stable")
        closest: Ints = records[
            np.concatenate([past_half[:_KEPT_PER_SIDE], past_half[::-1][:_KEPT_PER_SIDE]])
        ]
        return closest

    def stored_records(self, seeds: Ints, draw: Draw) -> Ints:
        """The closest on each side."""
        return self.test_records(seeds, draw)[::_KEPT_PER_SIDE]
