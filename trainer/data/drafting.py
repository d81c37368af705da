"""The commented schema file that `firmfit schema` writes for the user to edit."""

from ..errors import InputError
from ..tables import Table, as_table
from .columns import usable_column
from .features import learn_feature
from .schema import ColumnSchema, section, toml_text
from .suggestions import likely_codes

_INTRODUCTION = """\
# A firmfit schema: pass it to train with --schema. As written, it changes nothing.
# Remove the "#" before a line to declare it. Every line and every column is optional.
#
#   kind          "number", "category" or "ignore"
#   unit          shown in the C header
#   range         lowest and highest valid value. Rows outside are evaluated, but not fitted.
#   resolution    the step of the device's integer field: a power of ten
#   missing       values that mean "not measured", such as 0 for a blood pressure
#   required      if true, the device gives no result without a valid value
#   out_of_range  "clamp" to the nearer end of the range, or treat as "missing"
#   direction     "rising" or "falling", if the risk may only go that way as the value grows
#   target, acceptable   an expert's levels for the OWOD methods

format_version = 1
"""


def draft_schema(data: object) -> str:
    table = as_table(data)
    return "\n".join(
        [_INTRODUCTION, *("\n".join([section(name), *_lines(table, name), ""]) for name in table.names)]
    )


def _lines(table: Table, name: str) -> list[str]:
    try:
        found = usable_column(table, name, ColumnSchema())
        if isinstance(found, str):
            return [f'# kind = "ignore"  # left out by default: {found}']
        feature = learn_feature(*found)
    except InputError:
        # The cell is a patient's, so the file does not quote it. train will.
        return ["# Some cells here are not numbers. Correct them, or list them:", "# missing = []"]
    input, shared = feature.input, ["# missing = []", "# required = false"]
    if not input.categories and (codes := sorted({*feature.inferred_codes, *likely_codes(found[1])})):
        shared[0] = f"# missing = [{', '.join(f'{code:.10g}' for code in codes)}]  # these look like codes"
    if input.categories:
        return [f'# kind = "category"  # {", ".join(map(toml_text, input.categories))}', *shared]
    return [
        '# kind = "number"',
        '# unit = ""',
        f"# range = [{input.bounds[0]:.12g}, {input.bounds[1]:.12g}]",
        f"# resolution = {input.spell(1)}",
        *shared,
        '# out_of_range = "clamp"',
        "# direction =",
        "# target =",
        "# acceptable =",
    ]
