"""The tables of this part."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from ..signals import SETS
from ..tables import against, markdown
from .field import BOARDS, Field, field_of
from .plot import save_plot
from .sets import Entrant

_TARGET = 3


def _accuracies(fields: Sequence[Field]) -> str:
    rows = {
        "firmfit, the costliest": [field.costliest.accuracy for field in fields],
        "firmfit, the best on the test subjects": [field.best_accuracy for field in fields],
    }
    for place, peer in enumerate(fields[0].peers):
        rows[peer.name] = [field.peers[place].accuracy for field in fields]
    rows["MiniRocket"] = [field.minirocket for field in fields]
    return markdown(
        ["balanced accuracy", "mean", *(field.name for field in fields)],
        ([name, *(f"{value:.3f}" for value in (mean(own), *own))] for name, own in rows.items()),
    )


def _match_row(field: Field, peer: Entrant) -> list[str]:
    own = field.match(peer)
    shortfall = " (**less**)" if own.accuracy < peer.accuracy else ""
    ram = f"{field.cost_on_m0(peer).ram:,.0f} / {field.cost_on_m0(own).ram:,.0f}"
    return [field.name, peer.name, f"{peer.accuracy:.3f}", own.name, f"{own.accuracy:.3f}{shortfall}", ram]


def _ratio(field: Field, peer: Entrant, board: str, part: str) -> str:
    costs = field.cost(peer, board), field.cost(field.match(peer, part), board)
    assert costs[1], f"our model does not fit {board}"
    ours = getattr(costs[1], part)
    if costs[0] is None:
        return f"does not fit / {ours:,.0f}"
    theirs = getattr(costs[0], part)
    return f"{theirs:,.0f} / {ours:,.0f}: {against(theirs / ours, _TARGET)}"


def _ratios(pairs: Sequence[tuple[Field, Entrant]], part: str, what: str) -> str:
    rows = (
        [field.name, peer.name, *(_ratio(field, peer, board, part) for board in BOARDS)]
        for field, peer in pairs
    )
    return markdown(["set", f"{what}: peer / firmfit", *BOARDS.values()], rows)


def tables_of(fields: Sequence[Field]) -> dict[str, str]:
    head = ["set", "peer", "its accuracy", "our cheapest as accurate", "its accuracy", "RAM: peer / firmfit"]
    usual = [(field, peer) for field in fields for peer in field.peers]
    striding = [(field, peer) for field in fields for peer in field.striding]
    every = [(field, peer) for field in fields for peer in (*field.peers, *field.striding)]
    return {
        "signal accuracy": _accuracies(fields),
        "signal matches": markdown(head, (_match_row(*pair) for pair in every)),
        "signal instructions": _ratios(usual, "mean", "instructions"),
        "signal striding": _ratios(striding, "mean", "instructions"),
        "signal flash": _ratios(usual, "flash", "flash"),
    }


def signal_peers(plot: Path) -> dict[str, str]:
    fields = [field_of(name) for name in SETS]
    save_plot(plot, fields)
    return tables_of(fields)
