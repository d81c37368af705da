"""EDF, EDF+ and BDF files, through edfio."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats
from ..support.notices import notify
from ..tables.cells import quoted
from .samples import Jumps, is_file
from .signal_files import Annotations, Signal, names_annotations, reading

_BDF = b"\xffBIOSEMI"
# A version, 160 characters on the patient and the recording, and the date and time as dd.mm.yyhh.mm.ss.
_EDF = re.compile(rb"0 {7}[^\n]{160}([ \d]\d\D[ \d]\d\D..){2}")
_RECORD_COUNT = slice(236, 244)  # of the header; -1 while it is unknown
_ONSET = re.compile(rb"[+-][\d.]+")


def is_edf(path: Path) -> bool:
    if not is_file(path):  # a pipe can be read only once
        return False
    start = _start(path)
    return path.suffix.lower() in (".edf", ".bdf") or start.startswith(_BDF) or _EDF.match(start) is not None


def _start(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_RECORD_COUNT.stop)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _lacks_scale(signal: Any) -> bool:
    try:
        return bool(signal.digital_min == signal.digital_max or signal.physical_min == signal.physical_max)
    except ValueError:  # one of them is blank
        return True


class EdfFile:
    def __init__(self, path: Path, source: str) -> None:
        import edfio

        self.source = source
        with reading(source, "EDF"):
            # Headers should be ASCII, but many have a Latin-1 micro sign.
            start = _start(path)
            read = edfio.read_bdf if start.startswith(_BDF) else edfio.read_edf
            self._edf = read(path, header_encoding="latin-1")
            self.signals: Sequence[Signal] = [
                Signal(signal.label, signal.sampling_frequency, signal.physical_dimension.strip())
                for signal in self._edf.signals
            ]
            held, promised = self._edf.num_data_records, int(start[_RECORD_COUNT])
        if held < promised:
            notify(
                f"{source} is cut short: {held:,} of its {promised:,} data records are there, and are read."
            )
        elif promised < 0:
            notify(
                f"{source} does not say how many data records it has, as when a recorder stops before closing the "
                f"file. Its {held:,} whole ones are read."
            )
        elif held > promised:
            notify(f"{source} has {held:,} data records, though its header says {promised:,}. All are read.")

    def values(self, indices: Sequence[int]) -> list[Floats]:
        signals = [self._edf.signals[index] for index in indices]
        with reading(self.source, "EDF"):
            for signal in signals:
                if _lacks_scale(signal):
                    notify(
                        f"{self.source}: the header gives {quoted(signal.label)} no usable range, so its values are "
                        "raw counts, and not in its unit."
                    )
            return [signal.data for signal in signals]

    def jumps(self, rate: float) -> Jumps:
        """In EDF+D, each data record says when it starts."""
        if not self._edf.reserved.startswith(("EDF+D", "BDF+D")):
            return Jumps()
        with reading(self.source, "EDF"):
            # edfio's public interface tells whether there are gaps, but not where.
            records = self._edf._timekeeping_signal.digital.reshape(self._edf.num_data_records, -1)
            onsets = np.array([float(_ONSET.findall(record.tobytes())[0]) for record in records])
        per_record = round(self._edf.data_record_duration * rate)
        lost = np.diff(np.rint((onsets - onsets[0]) * rate).astype(np.int64)) - per_record
        if (lost < 0).any():
            raise InputError(
                f"{self.source}: time runs backwards at data record {(lost < 0).argmax() + 2:,}. Export it again."
            )
        after = np.flatnonzero(lost)
        return Jumps((after + 1) * per_record, lost[after])

    def annotations(self, target: str) -> Annotations | None:
        """Those with a duration. One without marks a moment, and labels no samples."""
        if not names_annotations(target):
            return None
        with reading(self.source, "EDF"):
            lasting = [each for each in self._edf.annotations if each.duration and each.text.strip()]
        onsets = np.array([each.onset for each in lasting], dtype=np.float64)
        durations = np.array([each.duration for each in lasting], dtype=np.float64)
        return Annotations(onsets, onsets + durations, [each.text for each in lasting], leave_gaps=True)
