import bz2
import gzip
import io
import lzma
import pickle
import struct
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from firmfit.trainer.errors import InputError
from firmfit.trainer.tables import archives, limits

FRAME = pd.DataFrame({"dose": [0.0, 1.5, nan], "sex": ["m", "f", None]})
CSV = b"dose,sex\n0,m\n1.5,f\n?,?\n"
ARFF = b"% synthetic\n@RELATION ward\n@attribute dose numeric\n@attribute sex {m,f}\n@data\n0,m\n1.5,f\n?,?\n"


def written(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def sas_transport():
    """FRAME as SAS's technical paper TS-140 lays it out, in cards of 80 bytes."""

    def header(name, numbers="0" * 30):
        return f"HEADER RECORD*******{name:8}HEADER RECORD!!!!!!!{numbers}".encode()

    def variable(number, name, kind):
        described = struct.pack(">hhhh8s68xl", kind, 0, 8, number, name.ljust(8), 8 * (number - 1))
        return described.ljust(140, b"\0")

    stamp = b"01JAN24:00:00:00"
    ibm_floats = [bytes(8), bytes.fromhex("4118000000000000"), b"." + bytes(7)]
    parts = [
        header("LIBRARY"),
        b"SAS     SAS     SASLIB  9.4".ljust(64) + stamp,
        stamp,
        header("MEMBER", "000000000000000001600000000140"),
        header("DSCRPTR"),
        b"SAS     WARD    SASDATA 9.4".ljust(64) + stamp,
        stamp,
        header("NAMESTR", "0000000002" + "0" * 20),
        variable(1, b"dose", kind=1) + variable(2, b"sex", kind=2),
        header("OBS"),
        b"".join(dose + sex.ljust(8) for dose, sex in zip(ibm_floats, [b"m", b"f", b""], strict=True)),
    ]
    return b"".join(part + b" " * (-len(part) % 80) for part in parts)


FILES = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zstd": pa.compress(CSV, "zstd", asbytes=True),
    "zip": zipped({"ward/": b"", "ward/a.csv": CSV, "__MACOSX/ward/._a.csv": b"\0"}),
    "zipped workbook": zipped({"a.xlsx": written(FRAME.to_excel, index=False, na_rep="NA")}),
    "parquet": written(FRAME.to_parquet),
    "parquet with row labels": written(FRAME.set_axis([7, 2, 5]).to_parquet),
    "parquet with a column for an index": written(FRAME.set_index("dose").to_parquet),
    "arff": ARFF,
    "stata 10": written(FRAME.to_stata, write_index=False, version=114),
    "stata 14": written(FRAME.astype({"sex": "category"}).to_stata, write_index=False, version=118),
    "sas": sas_transport(),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FILES)
def test_every_format_gives_the_same_table(load, form):
    table = load(FILES[form])
    assert table.names == ["dose", "sex"]
    assert_array_equal(table.numbers("dose"), [0, 1.5, nan])
    codes, names = table.categories("sex")
    assert (codes.tolist(), names) == ([1, 0, -1], ["f", "m"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FILES)
def test_a_file_that_is_cut_short_is_refused(load, form):
    with pytest.raises(InputError, match="cut short"):
        load(FILES[form].rstrip(b" ")[:-3])


@pytest.mark.parametrize("content", [CSV, FILES["parquet"]], ids=["csv", "parquet"])
def test_pyarrows_threads_get_none_of_pythons_memory(load, monkeypatch, content):
    """Otherwise a few in a thousand processes abort as they exit, on a busy machine."""
    given, reader = [], pa.BufferReader
    monkeypatch.setattr(pa, "BufferReader", lambda buffer: given.append(buffer) or reader(buffer))
    pickle.loads(pickle.dumps(load(content))).text("dose")
    assert given
    assert all(isinstance(buffer, pa.Buffer) and buffer.is_mutable for buffer in given)  # unlike bytes


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"$FL2@(#) IBM SPSS STATISTICS", {}, "SPSS format, which is not read. Save the table as CSV"),
        (b'[\n {"dose": 1.5}\n]', {}, "JSON format"),
        (gzip.compress(b"X\n\0\0\0\3"), {}, "R format"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), {}, r'holds 2 files \("a.csv", "b.csv"\)'),
        (FILES["parquet"], {"header_row": 1}, "names its own columns"),
        (FILES["sas"] + FILES["sas"][3 * 80 :], {}, "several tables"),  # the library's header is three cards
        (written(FRAME[:0].to_parquet), {}, "no rows in patients.csv"),
    ],
    ids=range(7),
)
def test_refusals(load, content, options, message):
    with pytest.raises(InputError, match=message):
        load(content, **options)


def test_long_ids_beside_a_gap_keep_every_digit(load):
    pyarrow.parquet.write_table(pa.table({"id": [9007199254740993, None]}), buffer := io.BytesIO())
    codes, names = load(buffer.getvalue()).categories("id")
    assert (codes.tolist(), names) == ([0, -1], ["9007199254740993"])


@pytest.mark.parametrize("start", ["PAR1", "BZh", "X", "{n}", "[mg]"])
def test_a_name_is_not_taken_for_the_start_of_a_format(load, start):
    assert load(f"{start},y\n5,7\n").names == [start, "y"]


@pytest.mark.parametrize("form", ["gzip", "zip", "parquet"])
def test_the_limit_holds_for_what_is_unpacked(load, monkeypatch, form):
    for module in archives, limits:
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match=r"unpack.* the limit"):
        load(FILES[form])
