"""Lines for the schema, about values that look like errors or like codes for "no answer"."""

import re
from collections.abc import Sequence

import numpy as np

from ..support.arrays import Floats
from .dataset import Dataset, Sample
from .features import Feature
from .schema import section, toml_text

# Surveys write 7 or 77 for "refused", 8 or 98 for "not asked", 9 or 999 for "not known", and so on.
_HIGH_CODE = re.compile(r"([789])\1*|9+[678]|9+\.9+")
_LOW_CODE = re.compile(r"-(1|([789])\2*|9+\.9+)")
_MOST_CODES = 4
_GAP_STEPS = 2  # a code lies at least this far from the amounts
_GAP_SHARE = 0.25  # of the amounts' range: the same


def likely_codes(values: Floats) -> list[float]:
    """Values such as 77 and 99 that stand apart above all others, or such as -1 and -9 below them."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    first = 0
    while first < min(_MOST_CODES, len(distinct)) and _LOW_CODE.fullmatch(f"{distinct[first]:.10g}"):
        first += 1
    if (
        first == len(distinct)
        or distinct[first] < 0
        or (first and distinct[first] - distinct[first - 1] < _GAP_STEPS)
    ):
        first = 0  # the column has negative amounts
    codes: list[float] = distinct[:first].tolist()
    for end in range(max(first + 2, len(distinct) - _MOST_CODES), len(distinct)):
        amounts, above = distinct[first:end], distinct[end:]
        is_apart = above[0] - amounts[-1] >= max(_GAP_STEPS, _GAP_SHARE * np.ptp(amounts))
        # The thin tail of a count has gaps too, but a scale of answers ends abruptly.
        is_tail = above[0] < 10 and counts[end - 1] <= counts[end:].max()
        if is_apart and not is_tail and all(_HIGH_CODE.fullmatch(f"{value:.10g}") for value in above):
            return [*codes, *above.tolist()]
    return codes


def suggest_schema(data: Dataset, sample: Sample) -> list[str]:
    """For each column with such values: a comment, and the schema's lines that would settle them."""
    suggestions = []
    for feature, values in zip(sample.features, data.values, strict=True):
        if not feature.categories and (advice := _advice(feature, values)):
            reasons = "; ".join(reason for reason, _ in advice)
            lines = [line for _, own in advice for line in own]
            suggestions.append("\n".join([f"{section(feature.column.name)}  # {reasons}", *lines]))
    return suggestions


def _advice(feature: Feature, values: Floats) -> list[tuple[str, list[str]]]:
    """Reasons, each with its lines."""
    advice, rules = [], feature.column.rules
    low, high = feature.input.bounds
    guessed = [code for code in likely_codes(values) if code not in feature.inferred_codes]
    if codes := sorted([*feature.inferred_codes, *guessed]):
        reasons = []
        if feature.inferred_codes:
            taken = _rows_with(values, feature.inferred_codes)
            reasons.append(
                f'{taken} were taken for "not measured"; if they are real, declare a range that holds them'
            )
        if guessed:
            reasons.append(f'{_rows_with(values, guessed)} are likely codes for "no answer", and not amounts')
        listed = [
            *(f"{code:.10g}" for code in (*rules.missing_numbers, *codes)),
            *map(toml_text, rules.missing_texts),
        ]
        advice.append(("; ".join(reasons), [f"missing = [{', '.join(listed)}]"]))
    explained = np.count_nonzero(np.isin(values, guessed) & ((values < low) | (values > high)))
    outliers = []
    if (impossible := feature.impossible - explained) > 0:
        outliers.append(f"values that look impossible, and were not fitted: {impossible:,}")
    if feature.extreme:
        outliers.append(
            f"outliers that predict the target, and were fitted at the range's end: {feature.extreme:,}"
        )
    if outliers:
        lines = [
            f"range = [{low:.12g}, {high:.12g}]",
            'out_of_range = "missing"  # if they are errors. If they are real, widen the range instead.',
        ]
        advice.append(("; ".join(outliers), lines))
    return advice


def _rows_with(values: Floats, codes: Sequence[float]) -> str:
    return f"the {np.isin(values, codes).sum():,} values of {' or '.join(f'{code:.10g}' for code in codes)}"
