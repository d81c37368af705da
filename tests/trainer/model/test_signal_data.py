"""The ways in which a signal model takes recordings. The samples are synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import Flag, Model, load_dataset
from firmfit.trainer.errors import InputError
from level_models import TOP, two_classes
from support import ROOT, clinic

SAMPLES = np.array([[10], [20], [30], [40], [2000], [50], [60], [9000]])
HIGHEST = [40, 2000, TOP]


def test_every_form_of_a_recording_gives_an_entry_per_window(tmp_path):
    model, frame = two_classes(), pd.DataFrame(SAMPLES, columns=["level"])
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        frame.to_csv(path, index=False)
    # The model has one feature and one channel, so these arrays would also pass for rows of features.
    for one in SAMPLES, SAMPLES.tolist(), SAMPLES.ravel(), frame, paths[0]:
        assert model.read(one)[0].tolist() == HIGHEST
    for two in [SAMPLES, SAMPLES], np.stack([SAMPLES, SAMPLES]), [frame, frame], paths:
        assert model.predict(two).tolist() == ["low", "high", "high"] * 2


@pytest.mark.parametrize("integer", [False, True])
def test_results_flag_a_clipped_sample(integer):
    assert two_classes().results(SAMPLES, integer=integer).flags.tolist() == [0, 0, Flag.OUT_OF_RANGE]


def test_keywords_say_how_to_read_recordings_and_nothing_else():
    assert two_classes().predict(SAMPLES, recording=np.repeat([1, 2], 4)).tolist() == ["low", "high"]
    with pytest.raises(InputError, match="takes a table's rows"):
        Model.load(ROOT / "tests/saved/curves.json").predict(clinic(20), rate=50)


def test_a_table_cannot_be_like_a_signal_model():
    with pytest.raises(InputError, match="load_recordings"):
        load_dataset(pd.DataFrame({"level": [1, 2], "y": ["low", "high"]}), "y", like=two_classes())
