"""The few records that a device can afford to store, their answers, and what they cover."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..trainer.model.model import Model
from ..trainer.scorers.sweeps import range_ends
from ..trainer.support.arrays import Ints
from .c.literals import initialiser
from .c.rom import Column, Rom, braced, filled
from .interface import Interface, interface_of
from .stages import head_of
from .stages.protocol import score_checksums
from .vectors import flagged_alike, random_vectors, to_records


@dataclass(frozen=True)
class StoredTest:
    records: Ints
    coverage: str  # a sentence
    questions: list[str]  # the records, as lines of C
    answers: Rom


def self_test(model: Model) -> StoredTest:
    """First come all inputs flagged alike, then each rule of the schema, then the head, then the scorer."""
    interface, head = interface_of(model), head_of(model)
    own = model.integer.scorer.self_test(model.inputs, interface.record_bytes)
    of_scorer = to_records(model, own.positions)
    of_head = head.stored_records(of_scorer, partial(random_vectors, model))
    records = np.concatenate([[*flagged_alike(model), *_of_schema(model)], of_head, of_scorer])
    results = model.reference(records)
    given = results.score.tolist(), results.label.tolist(), results.flags.tolist()
    answers = {member: Column(values) for member, values in zip(head.result_members, given, strict=True)}
    if not head.asks_for_sums_once:
        answers["checksum"] = Column(score_checksums(model, records).tolist(), "of the scorer's own scores")
    return StoredTest(
        records=records,
        coverage=own.coverage,
        questions=filled(_initialiser(interface, record) for record in records),
        answers=Rom(interface.prefix, "answers", answers),
    )


def _of_schema(model: Model) -> list[Ints]:
    """A record for each missing code, and one without each required input."""
    lowest = to_records(model, range_ends(model.inputs))[0]
    records = []
    for index, input in enumerate(model.inputs):
        codes = [*input.device_codes, input.marker] if input.required else input.device_codes
        for code in codes:
            record = lowest.copy()
            record[index] = code
            records.append(record)
    return records


def _initialiser(interface: Interface, record: Ints) -> str:
    return braced(initialiser(int(record[field.index]), field.input.type) for field in interface.members)
