"""What every head gives the header, the link's binding and the test vectors."""

from collections.abc import Callable, Mapping
from typing import Protocol

from ...trainer.support.arrays import Ints

Draw = Callable[[int], Ints]  # so many seeded records, spread evenly over the valid ranges


class HeadStage(Protocol):
    interface_template: str  # defines NAME_result_t and the labels, and declares the head's own functions
    body_template: str  # defines those functions, and NAME_decide(sum, tally), which every kernel ends with
    purpose: str  # what the model predicts, for the opening comment
    agreement: str  # what the certificate's E means for a result

    # The head's documented names, less the model's prefix.
    numbers: Mapping[str, str]  # constants, and their values in C
    texts: Mapping[str, str]  # likewise
    result_members: Mapping[str, str]  # and their types
    functions: Mapping[str, str]  # those that take a result, and the types that they return

    def test_records(self, seeds: Ints, draw: Draw) -> Ints:
        """Records at which a wrong decision shows. A search for them may start from the `seeds`."""

    def stored_records(self, seeds: Ints, draw: Draw) -> Ints:
        """The few of those that the self-test keeps."""
