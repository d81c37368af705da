"""One set of tests for an emulator in CI and a board on the desk.

pytest test_device.py --firmfit-model=heart.json --firmfit-board=microbit
pytest test_device.py --firmfit-model=heart.json --firmfit-port=/dev/ttyACM0
"""

import pandas as pd

from firmfit.codegen.vectors import vectors
from firmfit.trainer import Label


def test_the_device_equals_the_reference(firmfit_device, firmfit_model):
    records = vectors(firmfit_model)
    given, wanted = firmfit_device.predict(records), firmfit_model.reference(records)
    for part in "score", "label", "flags":
        assert list(getattr(given, part)) == list(getattr(wanted, part))


def test_dead_sensors_give_no_result(firmfit_device, firmfit_model):
    nothing = pd.DataFrame({input.name: [None] for input in firmfit_model.inputs})
    assert firmfit_device.results(nothing).label[0] == Label.NO_RESULT


def test_the_self_test_passes(firmfit_device):
    assert firmfit_device.self_test()
