"""Which library saved a file, told by its content. The files that cannot be read each get their own way on."""

import codecs
import hashlib
import re
from pathlib import Path

from ...errors import InputError
from ...support.files import PathLike, read_file
from ...tables.formats import format_of
from ..boosters import lightgbm_member, xgboost_member
from ..foreign import Foreign
from ..graphs import member as onnx_member

MAX_FILE_BYTES = 128 * 2**20
_START_BYTES = 4096  # enough to tell any of these by

_READS = "firmfit imports XGBoost's .json and .ubj files, LightGBM's text files, and ONNX."
_SAVE_XGBOOST = 'In XGBoost, save it with save_model("model.json").'
_NO_UNPICKLING = (
    "which can run code when it is opened, so firmfit never does that. If you trust it, load it in Python and give it "
    "to Model.from_estimator, or save it with the library's own save_model."
)

# How each kind of file begins, and the end of the sentence "FILE is".
_REFUSED = {
    rb"\s*\Z": f"empty. {_READS}",
    rb'\s*\{\s*"format_version"': "a firmfit model already. Use it as it is, as in firmfit verify.",
    rb"\x80[\x02-\x05]|\(dp0\n|c\w[\w.]*\n\w+\np0\n": f"a pickle or a joblib file, {_NO_UNPICKLING}",
    rb"(?s)PK\x03\x04.*data\.pkl": (
        "a PyTorch file, which is a pickle. Export the network with torch.onnx.export(..., external_data=False)."
    ),
    rb"(?s)\x89HDF|PK\x03\x04.{26}metadata\.json": (
        'a Keras or HDF5 file. Export the network with model.export("model.onnx", format="onnx").'
    ),
    rb"(?s).{4}TFL3": "a TensorFlow Lite file. Export the network that it was made from as ONNX.",
    rb"\x1f\x8b|\x78[\x01\x5e\x9c\xda]|BZh|\xfd7zXZ|\x04\x22\x4d\x18": (
        f"compressed. Unpack it if it is a model's own file. If joblib wrote it, it is a pickle, {_NO_UNPICKLING}"
    ),
    rb"binf": f"in XGBoost's old binary format. {_SAVE_XGBOOST}",
    rb'booster\[0\]|\s*\[\s*\{\s*"nodeid"': f"from XGBoost's dump_model, which leaves parts out. {_SAVE_XGBOOST}",
    rb'(?s)\s*\{\s*"learner"\s*:\s*\{\s*"generic_param"': (
        f"from XGBoost's save_config, and has no trees. {_SAVE_XGBOOST}"
    ),
    rb'\s*\{\s*"name"\s*:\s*"tree"': 'from LightGBM\'s dump_model. Save it with save_model("model.txt").',
}
_READERS = {
    rb'\s*\{\s*"learner"|\{L\0{7}\x07learner': xgboost_member.read_file,
    rb"tree\r?\n": lightgbm_member.read_file,
    # Protobuf's first field, which in ONNX is a small version number.
    rb"\x08[\x01-\x3f]": onnx_member.read_file,
}


def read_member(path: PathLike) -> Foreign:
    data = read_file(path, MAX_FILE_BYTES)
    member = _read(Path(path).name, data.removeprefix(codecs.BOM_UTF8))
    member.file_sha256 = hashlib.sha256(data).hexdigest()
    return member


def _read(source: str, data: bytes) -> Foreign:
    start = data[:_START_BYTES]
    for pattern, what in _REFUSED.items():
        if re.match(pattern, start):
            raise InputError(f"{source} is {what}")
    for pattern, read in _READERS.items():
        if re.match(pattern, start):
            return read(source, data)
    if _is_table(start):
        raise InputError(
            f"{source} looks like a table, and not a model. The model comes first: firmfit import FILE DATA."
        )
    raise InputError(f"{source} is not a model that firmfit knows, or its beginning is damaged. {_READS}")


def _is_table(start: bytes) -> bool:
    if form := format_of(start):
        return form not in ("JSON", "XML or HTML", "PDF", "tar, 7z or RAR")
    is_workbook = start.startswith(b"PK") and b"xl/" in start
    is_text = re.search(rb"[\0-\x08]", start) is None
    return is_workbook or (is_text and re.search(rb"[,;\t].*[\r\n].*[,;\t]", start) is not None)
