"""What `verify` checks besides predict: the header's names, its self-test, explain and probability."""

import numpy as np

from ...trainer.heads.results import Label, Results
from ...trainer.inputs.input import Flag
from ...trainer.model.model import Model
from ...trainer.support.arrays import INT32_MAX, Ints
from ..link.device import Device
from ..link.frames import TOP_BIT
from ..link.ports import LinkError
from ..link.session import CrashError
from .diagnosis import inputs_at_fault
from .verdict import Verification

_EXPLAINING_WORK = 100_000  # a large forest, which is slow to explain, gets a sample of the vectors
_FEWEST_EXPLANATIONS = 32
_RANDOM_SCORES = 128


def other_faults(device: Device, vectors: Ints, found: Verification) -> list[str]:
    """A sentence for each thing that is wrong."""
    model, faults = device.model, []
    if device.session.hello.threshold != model.integer.head.threshold:
        faults.append(
            f"Its threshold is {device.session.hello.threshold}, and the model's is {model.integer.head.threshold}."
        )
    if not device.self_test():
        faults.append("Its self-test fails.")
    if name := device.wrong_name():
        faults.append(f"Its header differs in {name}.")
    if not found.mismatches:
        faults += _explain_faults(device, vectors, found)
    if not _explains_only_inputs(device, vectors[:1]):
        faults.append("Its explain function answers for an index that is no input's.")
    if not _probabilities_agree(device):
        faults.append("Its probability function differs.")
    return faults


def _explain_faults(device: Device, vectors: Ints, found: Verification) -> list[str]:
    model = device.model
    count = max(_FEWEST_EXPLANATIONS, _EXPLAINING_WORK // model.integer.scorer.explaining_work(model.inputs))
    chosen = np.sort(np.random.default_rng(0).permutation(len(vectors))[:count])
    records = vectors[chosen]
    positions, statuses = model.locate(records)
    wanted_terms, wanted_statuses = np.zeros((2, len(records)), dtype=np.int64)
    for term, status in zip(model.integer.scorer.explain(positions), statuses, strict=True):
        wanted_terms = (3 * wanted_terms + term) % 2**32
        wanted_statuses = (3 * wanted_statuses + status) % 2**16
    try:
        given_terms, given_statuses = device.terms_sum(records)
    except (CrashError, LinkError) as error:
        suspects = chosen[device.session.unanswered]
        found.failed_records.append(vectors[suspects])
        place = " to ".join(f"test vector {index + 1}" for index in np.unique(suspects[[0, -1]]))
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
    for index in count, count + 1, max(count, 2**7), max(count, 2**8), TOP_BIT:
        term, status = device.terms(record, index)
        if (term[0], status[0]) != (0, Flag.MISSING):
            return False
    return True


def _probabilities_agree(device: Device) -> bool:
    """Each label is asked with other flags, of which the probability takes no notice."""
    scores = _telling_scores(device.model)
    for label, flags, asked in [
        (Label.NEGATIVE, 0, scores),
        (Label.POSITIVE, sum(Flag), scores[::8]),
        (Label.NO_RESULT, Flag.MISSING, scores[::8]),
    ]:
        questions = Results(asked, np.full(len(asked), label), np.full(len(asked), flags, dtype=np.uint8))
        if not np.array_equal(
            device.probabilities(questions, flags), device.model.integer.head.device_probability(questions)
        ):
            return False
    return True


def _telling_scores(model: Model) -> Ints:
    """Scores at and beside each entry of the table, far beyond its ends, and where the probability steps up."""
    powers = 2 ** np.arange(32)
    scores = np.concatenate([[0], powers, -powers])
    if calibration := model.integer.head.calibration:
        origin = calibration.origin
        entries = origin + (np.arange(len(calibration.table)) << calibration.shift)
        below = origin + np.random.default_rng(0).integers(calibration.last + 1, size=_RANDOM_SCORES)
        inside, level = below.copy(), calibration(below)
        for step in powers[::-1]:  # climb to the last score that has the same probability
            below = np.where(calibration(below + step) == level, below + step, below)
        scores = np.concatenate(
            [scores, origin + scores, entries - 1, entries, entries + 1, inside, below, below + 1]
        )
    return np.unique(scores.clip(-INT32_MAX - 1, INT32_MAX))
