"""That a connected device answers as the integer reference does."""

import numpy as np

from random_models import assert_same_answers


def assert_same_records(device, records):
    assert_same_answers(device.predict(records), device.model.reference(records))
    assert device.self_test()


def assert_same_windows(device, runs):
    results, features = device.windows(runs)
    wanted = device.model.front_end.windows(runs)
    assert len(features) > 0
    np.testing.assert_array_equal(features, wanted.features)
    assert_same_answers(results, device.model.window_results(wanted, integer=True))
