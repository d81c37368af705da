"""Fitting new data behind an earlier model's interface."""

import numpy as np

from ..errors import InputError
from ..inputs.input import Flag, Input, to_steps
from ..inputs.reading import read_input
from ..support.arrays import Floats
from ..tables import Table
from .columns import Column, read_column
from .features import learn_feature
from .schema import ColumnSchema

_OUTSIDE = 0.05  # the share of new rows that may lie outside an old inferred range
_OUTSIDE_DECLARED = 0.5  # or outside a declared one, which is meant to leave rows out
_ROUNDING = 0.01  # of a column's standard deviation: what an old resolution may cost new data


def column_like(input: Input, table: Table, declared: ColumnSchema | None) -> tuple[Column, Floats]:
    """The column behind `input`, refused if its values no longer fit the field."""

    def refuse(cause: str) -> InputError:
        return InputError(
            f'{table.source}, column "{input.name}" no longer fits the old interface: {cause}. '
            "Correct the data, or train without --like and update the firmware."
        )

    if declared and declared.unit not in ("", input.unit):
        raise refuse(f'its unit is "{declared.unit}", not "{input.unit}"')
    if declared and declared.exponent not in (None, input.exponent):
        raise refuse(f"its resolution is {declared.resolution:g}, not {input.spell(1)}")
    codes = [to_steps(float(code), -input.exponent) for code in input.missing_codes]
    if declared and not set(declared.missing_numbers) <= set(codes):
        raise refuse("the schema has a new missing code")
    changes: dict[str, object] = {}
    if declared:
        changes = declared.model_dump(include={"required", "out_of_range", "direction"}, exclude_unset=True)
        changes["missing_texts"] = tuple(dict.fromkeys((*input.missing_texts, *declared.missing_texts)))
        if declared.range and not input.categories:
            low, high = (round(to_steps(end, input.exponent)) for end in declared.range)
            if not input.holds(low, high):
                raise refuse(f"the schema's range does not fit {input.type}_t")
            changes |= {"low": low, "high": high, "declared_range": True}
    if input.categories and changes.get("direction"):
        raise refuse("the schema gives it a direction, and it was a category")
    input = input.model_copy(update=changes)
    rules = (declared or ColumnSchema()).model_copy(
        update={
            "kind": "category" if input.categories else "number",
            "missing": (*codes, *input.missing_texts),
            "direction": input.direction,
            "range": input.bounds if input.declared_range else None,
        }
    )
    new, values = read_column(table, input.name, rules)
    column = Column(input.name, rules, input.categories, input.exponent, input)
    if input.categories:
        known, own = read_input(input, table), list(new.categories or ())
        if len(added := values[(known == input.span + 1) & (values < len(own))]):
            raise refuse(f'it has the new category "{own[int(added[0])]}"')
        return column, known
    feature = learn_feature(column, values)
    least, most = feature.input.bounds
    position, status = feature.input.locate(feature.input.encode(feature.values))
    if status.any():
        raise refuse(f"it has values outside {least:g} to {most:g}, which is all that its field can hold")
    outside = float(np.mean(input.screen(values)[1] == Flag.OUT_OF_RANGE))
    if outside > (_OUTSIDE_DECLARED if input.declared_range else _OUTSIDE):
        raise refuse(f"{outside:.0%} of its values are outside the old valid range, as if its unit changed")
    if np.std(feature.input.decode(position) - feature.values) > _ROUNDING * np.std(feature.values):
        raise refuse(f"its values need finer steps than {input.spell(1)}")
    return column, values
