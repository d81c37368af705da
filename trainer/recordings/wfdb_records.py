"""WFDB records, as PhysioNet has them, through wfdb. It is only ever given the paths of local files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats
from .samples import Jumps, is_file
from .signal_files import Annotations, Signal, names_annotations, reading

_ANNOTATOR = "atr"  # the extension of reference annotations
RHYTHM_MARK = "("  # begins a note such as "(AFIB"


def header_of(path: Path) -> Path | None:
    """A record is named by its header, its signal file, its annotations, or their common stem."""
    if path.suffix in (".hea", ".dat", ".mat", f".{_ANNOTATOR}"):
        header = path.with_suffix(".hea")
    elif is_file(path):
        return None
    else:
        header = Path(f"{path}.hea")
    return header if is_file(header) else None


def record_files(header: Path) -> list[Path]:
    """The header, and the segments and signal files that it names. Annotation files are named nowhere."""
    named = _named_in(header)
    segments = [path for path in named if path.suffix == ".hea" and is_file(path)]
    return [header, *named, *(path for segment in segments for path in _named_in(segment))]


def _named_in(header: Path) -> list[Path]:
    import wfdb

    _refuse_address(header)
    with reading(header.name, "WFDB"):
        described = wfdb.read_header(header)
    if isinstance(described, wfdb.MultiSegmentHeader):
        return [header.parent / f"{segment.name}.hea" for segment in described.segments]
    return [header.parent / signal.file_name for signal in described.signals]


def _refuse_address(header: Path) -> None:
    if "::" in str(header):
        raise InputError(f'{header} has "::" in its path, which wfdb takes for an address. Rename it.')


class WfdbRecord:
    def __init__(self, header: Path, source: str) -> None:
        import wfdb

        self.source, self._header = source, header
        _refuse_address(header)
        with reading(source, "WFDB"):
            # The other layout would average the samples of a faster signal.
            record = wfdb.read_record(header, layout="expanded")
        self._values, self._frame_rate = record.signals.values, float(record.metadata.fs)
        self.signals: Sequence[Signal] = [
            Signal(signal.name or "", self._frame_rate * per_frame, signal.units or "")
            for signal, per_frame in zip(
                record.metadata.signals, record.signals.samples_per_frame, strict=True
            )
        ]

    def values(self, indices: Sequence[int]) -> list[Floats]:
        return [self._values[index] for index in indices]

    def jumps(self, rate: float) -> Jumps:
        """A gap between segments is read as invalid samples."""
        return Jumps()

    def annotations(self, target: str) -> Annotations | None:
        """Rhythm notes, each of which lasts until the next. `target` may be their file's extension."""
        import wfdb

        extension = target.removeprefix(".")
        if not (extension.isalnum() and self._header.with_suffix(f".{extension}").is_file()):
            if not (names_annotations(target) or extension == _ANNOTATOR):
                return None
            extension = _ANNOTATOR
        path = self._header.with_suffix(f".{extension}")
        if not path.is_file():
            raise InputError(
                f"{self.source} has no annotation file {path.name}. If its annotations have another extension, "
                "give that as --target."
            )
        with reading(path.name, "WFDB annotations"):
            found = wfdb.read_annotations(path)
        notes = [(note or "").strip("\0 ") for note in found.notes]
        changes = [index for index, note in enumerate(notes) if note.startswith(RHYTHM_MARK)]
        if not changes:
            raise InputError(
                f'{path.name} has no rhythm notes such as "(AFIB". Beat symbols mark single beats, and label no '
                "stretch of time. Put the labels in a column of the manifest, or leave this record out."
            )
        onsets = found.sample_indices[changes] / (found.fs or self._frame_rate)
        texts = [notes[index].removeprefix(RHYTHM_MARK) for index in changes]
        return Annotations(onsets, np.append(onsets[1:], np.inf), texts, leave_gaps=False)
