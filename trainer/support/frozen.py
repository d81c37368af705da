"""The base of everything that a model file holds."""

import hashlib
import json
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .arrays import INT32_MAX

Int32 = Annotated[int, Field(ge=-INT32_MAX, le=INT32_MAX)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)


def first_problem(error: ValidationError) -> str:
    """One line that says where a file is wrong and how."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


def digest32(content: object) -> int:
    return int(hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8], 16)
