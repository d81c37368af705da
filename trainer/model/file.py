"""The model file: JSON with a key for each of the model's stages, and its way up from older versions."""

import json
from typing import Any

from pydantic_core import to_json

from ..support.files import PathLike, read_file, write_file
from ..support.frozen import require
from ..version import VERSION

FORMAT_VERSION = 2
MAX_FILE_BYTES = 256 * 2**20

Content = dict[str, Any]


def read_content(path: PathLike) -> Content:
    """A file's content, in today's format. Raises ValueError if it is no model file of a known version."""
    content: Content = json.loads(read_file(path, MAX_FILE_BYTES))
    require(isinstance(content, dict) and "format_version" in content, "it has no format_version")
    version = content.pop("format_version")
    require(
        version in range(1, FORMAT_VERSION + 1),
        f"its format_version is {version!r}, and firmfit {VERSION} reads up to {FORMAT_VERSION}; upgrade firmfit",
    )
    return _from_format_1(content) if version == 1 else content


def write_content(path: PathLike, content: Content) -> None:
    write_file(path, to_json({"format_version": FORMAT_VERSION} | content, indent=1) + b"\n")


def _from_format_1(old: Content) -> Content:
    """Its one head, the threshold, had its keys beside the scorer, and OWOD's shape had another name."""
    head_keys = ("labels", "threshold", "calibration")
    content = {key: part for key, part in old.items() if key not in head_keys}
    content["head"] = {"kind": "threshold"} | {key: old[key] for key in head_keys if key in old}
    scorer = content.get("scorer")
    if isinstance(scorer, dict) and scorer.get("shape") == "spread":
        content["scorer"] = scorer | {"shape": "owod"}
    if isinstance(content.get("integer"), dict):
        content["integer"] = _from_format_1(content["integer"])
    return content
