"""The model file: JSON, in which each head's keys stand beside its scorer."""

import json
from typing import Any

from pydantic_core import to_json

from ..support.files import PathLike, read_file, write_file
from ..support.frozen import require
from ..version import VERSION

FORMAT_VERSION = 1
MAX_FILE_BYTES = 256 * 2**20
_HEAD_KEYS = ("labels", "threshold", "calibration")

Content = dict[str, Any]


def read_content(path: PathLike) -> Content:
    """A file's content, arranged as `Model` is. Raises ValueError if it is no model file of a known version."""
    content = json.loads(read_file(path, MAX_FILE_BYTES))
    require(isinstance(content, dict) and "format_version" in content, "it has no format_version")
    version = content.pop("format_version")
    require(
        version == FORMAT_VERSION,
        f"its format_version is {version!r}, and firmfit {VERSION} reads {FORMAT_VERSION}; upgrade firmfit",
    )
    return _nested(content)


def write_content(path: PathLike, content: Content) -> None:
    write_file(path, to_json({"format_version": FORMAT_VERSION} | flattened(content), indent=1) + b"\n")


def flattened(content: Content) -> Content:
    """A model's content, or a part of it, arranged as the file is."""
    flat: Content = {}
    for key, part in content.items():
        if key == "head":
            flat |= part
        else:
            flat[key] = flattened(part) if key == "integer" else part
    return flat


def _nested(flat: Content) -> Content:
    content = {key: part for key, part in flat.items() if key not in _HEAD_KEYS}
    content["head"] = {key: flat[key] for key in _HEAD_KEYS if key in flat}
    if isinstance(content.get("integer"), dict):
        content["integer"] = _nested(content["integer"])
    return content
