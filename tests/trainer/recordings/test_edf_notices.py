"""What the command line says of a synthetic EDF file whose header does not fit its data."""

import warnings
from pathlib import Path

import edfio
import joblib
import numpy as np
import pytest

from firmfit.host_tools.cli import _plain_warnings
from firmfit.trainer import load_recordings

pytestmark = pytest.mark.usefixtures("empty_folder")

RECORD_COUNT = 236
DIGITAL_MAX = 256 + 2 * 128  # of the first of two signals


@pytest.mark.parametrize(
    ("at", "field", "cut", "notice", "backend"),
    [
        (RECORD_COUNT, b"10", 5, "is cut short: 9 of its 10", "threading"),
        (RECORD_COUNT, b"10", 5, "is cut short: 9 of its 10", "loky"),
        (RECORD_COUNT, b"-1", 5, "Its 9 whole ones are read", "threading"),
        (RECORD_COUNT, b"-1", 0, "Its 10 whole ones are read", "threading"),
        (RECORD_COUNT, b"7", 0, "has 10 data records, though its header says 7", "threading"),
        (DIGITAL_MAX, b"-32768", 0, 'gives "ecg" no usable range', "threading"),
    ],
)
def test_there_is_one_notice_and_it_names_the_file(at, field, cut, notice, backend, capsys):
    whole, path = (-32768, 32767), Path("a.edf")
    ecg = edfio.EdfSignal(np.arange(100.0) % 17, 10, label="ecg", physical_range=whole)
    edfio.Edf([ecg, edfio.EdfSignal(np.arange(10.0) // 5, 1, label="stage", physical_range=whole)]).write(
        path
    )
    data = path.read_bytes()
    path.write_bytes(data[:at] + field.ljust(8) + data[at + 8 : len(data) - cut])
    with (
        warnings.catch_warnings(record=True, action="always", category=UserWarning) as raw,
        joblib.parallel_config(backend, n_jobs=2),
        _plain_warnings(),
    ):
        load_recordings(path, "stage", window=10)
    assert not raw
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Warning: a.edf")
    assert notice in line
