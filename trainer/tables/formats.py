"""Formats that name and type their own columns: Parquet, ARFF, Stata and SAS transport."""

import io
import math
import re
import textwrap
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from ..errors import InputError
from ..support.decoding import to_utf8
from .arrow_memory import arrow_copy
from .limits import check_size, check_unpacked_size

ENCODING_ADVICE = (
    "Give its encoding with --encoding, such as cp1250 or cp1251, or save it as CSV UTF-8 or xlsx."
)
_SAS_ZERO = 16.0**-65  # what pandas makes of a zero

# How the files of each format begin.
_SIGNATURES = {
    "Parquet": rb"PAR1[\x00-\x08\x15]",
    "ARFF": rb"(?i)(\xef\xbb\xbf)?\s*(%.*\n\s*)*@relation\s",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "SAS transport": rb"HEADER RECORD\*{7}LIBRARY ",
    "SAS transport 8 or CPORT": rb"HEADER RECORD\*{7}LIBV8|\*\*COMPRESSED\*\*",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "SPSS": rb"\$FL[23]",
    "R": rb"RD[AX][23]\n|X\n\0\0",
    "MATLAB or HDF5": rb"MATLAB \d\.\d MAT|\x89HDF",
    "Feather": rb"ARROW1\0",
    "SQLite": rb"SQLite format 3\0",
    "PDF": rb"%PDF-",
    "JSON": rb'\s*(\{\s*"[^"]*"\s*:|\[\s*[\[{])',
    "XML or HTML": rb"(?i)\s*<(\?xml|!doctype|html|table)",
    "tar, 7z or RAR": rb"(?s).{257}ustar[ \0]|7z\xbc\xaf|Rar!\x1a",
}


def format_of(data: bytes) -> str | None:
    """The format's name, or None for delimited text and workbooks."""
    return next((name for name, start in _SIGNATURES.items() if re.match(start, data)), None)


def read_frame(source: str, data: bytes, form: str, encoding: str | None) -> pd.DataFrame:
    if form not in _READERS:
        raise InputError(
            f"{source} is in {form} format, which is not read. Save the table as CSV or Parquet."
        )
    try:
        return _READERS[form](source, data, encoding)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library fails in many ways of its own on a damaged file
        raise InputError(
            f"{source} cannot be read as {form} ({textwrap.shorten(str(error), 100) or 'it ends early'}). "
            "If it is cut short, copy it again; or save the table as CSV."
        ) from error


def _parquet(source: str, data: bytes, encoding: str | None) -> pd.DataFrame:
    copy = arrow_copy(data)
    about = pyarrow.parquet.read_metadata(pa.BufferReader(copy))
    check_size(source, about.num_rows, about.num_columns)
    check_unpacked_size(
        source, sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    )
    # As dictionaries, texts that repeat are held once.
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(copy), read_dictionary=range(about.num_columns))
    long_ids = {pa.int64(): pd.Int64Dtype()}  # one gap would turn them into floats
    frame: pd.DataFrame = file.read().to_pandas(split_blocks=True, types_mapper=long_ids.get)
    return frame.reset_index([name for name in frame.index.names if name not in (None, *frame.columns)])


def _arff(source: str, data: bytes, encoding: str | None) -> pd.DataFrame:
    from scipy.io import arff  # slow to import

    text = to_utf8(source, data, encoding, ENCODING_ADVICE).decode()
    return pd.DataFrame(arff.loadarff(io.StringIO(text))[0])


def _stata(source: str, data: bytes, encoding: str | None) -> pd.DataFrame:
    if data.startswith(b"<") and not data.rstrip().endswith(b"</stata_dta>"):
        raise EOFError  # pandas would lose the labels of values in silence
    return pd.read_stata(io.BytesIO(data))


def _sas(source: str, data: bytes, encoding: str | None) -> pd.DataFrame:
    if data.count(b"HEADER RECORD*******MEMBER ") > 1:
        raise InputError(f"{source} holds several tables. Export one.")
    reader: Any = pd.read_sas(io.BytesIO(data), format="xport", iterator=True, encoding=encoding or "utf-8")
    # pandas would drop a last row that is cut short, or that holds blank text.
    reader.nobs = math.ceil((len(data.rstrip(b" ")) - reader.record_start) / reader.record_length)
    frame: pd.DataFrame = reader.read()
    return frame.replace(_SAS_ZERO, 0.0)


_READERS: dict[str, Callable[[str, bytes, str | None], pd.DataFrame]] = {
    "Parquet": _parquet,
    "ARFF": _arff,
    "Stata": _stata,
    "SAS transport": _sas,
}
