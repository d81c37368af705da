"""The base of everything that a model file holds, and the array types that it computes on."""

import hashlib
import json
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# One array per input. A value is physical, or a category's index, or NaN for missing.
Values = Sequence[Floats]
# One array per input. A position counts steps from the low end of the range, or is a category's index.
Positions = Sequence[Ints]

INT32_MAX = 2**31 - 1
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
