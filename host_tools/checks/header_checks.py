"""What `verify` checks besides predict: the header's names, its self-test, explain and the head's own."""

import numpy as np

from ...codegen.stages.protocol import checksum
from ...trainer.inputs.input import Flag
from ...trainer.support.arrays import Ints
from ..heads import host_head
from ..link.device import Device
from ..link.frames import TOP_BIT
from ..link.ports import LinkError
from ..link.session import CrashError
from .diagnosis import inputs_at_fault
from .records import span_text
from .verdict import Verification

_EXPLAINING_WORK = 100_000  # a large forest, which is slow to explain, gets a sample of the vectors
_FEWEST_EXPLANATIONS = 32


def header_faults(device: Device, vectors: Ints, found: Verification) -> list[str]:
    """A sentence for each thing that is wrong."""
    faults = []
    if not device.self_test():
        faults.append("Its self-test fails.")
    if name := device.first_difference():
        faults.append(f"Its header differs in {name}.")
    if not found.mismatches:
        faults += _explain_faults(device, vectors, found)
    if not _explains_only_inputs(device, vectors[:1]):
        faults.append("Its explain function answers for an index that is no input's.")
    return host_head(device.model).faults(device, vectors) + faults


def _explain_faults(device: Device, vectors: Ints, found: Verification) -> list[str]:
    model = device.model
    count = max(_FEWEST_EXPLANATIONS, _EXPLAINING_WORK // model.integer.scorer.explaining_work(model.inputs))
    chosen = np.sort(np.random.default_rng(0).permutation(len(vectors))[:count])
    records = vectors[chosen]
    wanted_terms = checksum(np.column_stack(model.terms(records)))
    wanted_statuses = checksum(np.column_stack(model.locate(records)[1]).astype(np.int64), bits=16)
    try:
        given_terms, given_statuses = device.terms_sum(records)
    except (CrashError, LinkError) as error:
        suspects = chosen[device.session.unanswered]
        found.failed_records.append(vectors[suspects])
        place = span_text(f"test vector {suspects[0] + 1}", f"test vector {suspects[-1] + 1}")
        raise type(error)(f"{error} It was explaining {place}.") from error
    differs = (given_terms % 2**32 != wanted_terms) | (given_statuses != wanted_statuses)
    if not differs.any():
        return []
    found.failed_records.append(records[differs])
    names = ", ".join(inputs_at_fault(device, records[differs.argmax()]))
    return [f"Its explain function differs on {differs.sum():,} test vectors, in {names}."]


def _explains_only_inputs(device: Device, record: Ints) -> bool:
    """Past the last input the term is 0 and flagged as missing, also where a narrower type would wrap the index."""
    count = len(device.model.inputs)
    past_int8, past_uint8 = max(count, 2**7), max(count, 2**8)
    for index in count, count + 1, past_int8, past_uint8, TOP_BIT:
        term, status = device.terms(record, index)
        if (term[0], status[0]) != (0, Flag.MISSING):
            return False
    return True
