"""The tallies of signs, which are counted for a whole word of them at once."""

from ....trainer.signals.tallies import Tally
from ...c.comments import comment
from .layout import WORD_BITS, Layout


def counting_lines(layout: Layout, prefix: str) -> list[str]:
    """The newest sign is bit 0 of its word. Of the bits that `ones` counts, the top `stale` were counted before."""
    hop, bits, text = layout.read.hop, 8 * layout.counted_bytes, []
    odd = hop % bits  # so many samples at the start of a hop are counted by themselves
    has_stale = odd != 0
    if hop < bits:
        text += [f"const unsigned stale = {bits - odd}u;", ""]
    elif has_stale:
        text += [
            "unsigned stale = 0u;",
            "",
            f"if (state->left == {hop - odd}u) {{ stale = {WORD_BITS - odd}u; }}",
        ]
    for tally in layout.of_signs:
        word = _word(layout, tally, has_stale, prefix)
        counted = f"({word}) << stale" if has_stale else word
        text.append(comment(layout.tally_words(tally)))
        text.append(f"state->tallies[{layout.tallies[tally]}] += {prefix}_ones({counted});")
    for stream in layout.delayed:
        number = layout.number(stream)
        text.append(f"state->earlier_signs_{number} = state->signs_{number};")
    return text


def _word(layout: Layout, tally: Tally, has_stale: bool, prefix: str) -> str:
    """C with a 1 for each sample that counts."""
    own = f"state->signs_{layout.number(tally.stream)}"
    if tally.other is None:
        return f"{own} ^ {prefix.upper()}_NONE_BELOW"
    number = layout.number(tally.other)
    if tally.lag == 0:
        return "0u" if tally.other == tally.stream else f"{own} ^ state->signs_{number}"
    lagged = f"{prefix}_down(state->signs_{number}, {tally.lag}u)"
    if layout.reaches_back(tally):
        earlier = f"state->earlier_signs_{number}"
        if layout.read.hop < WORD_BITS:
            earlier += f" >> {WORD_BITS - layout.read.hop}"
        elif has_stale:
            earlier += " >> stale"
        lagged = f"({lagged} | {prefix}_up({earlier}, {WORD_BITS - tally.lag}u))"
    return f"{own} ^ {lagged}"
