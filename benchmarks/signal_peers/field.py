"""All the models of one set, and what each costs."""

from dataclasses import dataclass, field

from ..harness import CPUS, Cost, measure
from .bands import network_entrant
from .minirocket import minirocket_accuracy
from .ours import our_entrant, our_models
from .sets import Entrant, signal_set
from .statistics import forest_entrants, striding_entrants

M0 = "microbit"
# A hop of iegm alone exceeds an Uno's RAM, and most peers with their samples exceed its flash.
BOARDS = {"mega" if board == "uno" else board: cpu for board, cpu in CPUS.items()}


@dataclass(frozen=True)
class Field:
    name: str
    ours: list[Entrant]
    forests: list[Entrant]
    striding: list[Entrant]  # the same forests, with a stride
    network: Entrant
    minirocket: float  # its accuracy
    _costs: dict[tuple[str, str], Cost | None] = field(default_factory=dict)

    @property
    def peers(self) -> list[Entrant]:
        return [*self.forests, self.network]

    @property
    def best_accuracy(self) -> float:
        return max(own.accuracy for own in self.ours)

    @property
    def costliest(self) -> Entrant:
        return max(self.ours, key=lambda own: self.cost_on_m0(own).mean)

    def cost(self, entrant: Entrant, board: str) -> Cost | None:
        """Of a hop. None if it does not fit the board."""
        key = entrant.predictor.source, board
        if key not in self._costs:
            self._costs[key] = measure(entrant.predictor, board)
        return self._costs[key]

    def cost_on_m0(self, entrant: Entrant) -> Cost:
        cost = self.cost(entrant, M0)
        assert cost, f"{entrant.name} does not fit {M0}"
        return cost

    def match(self, peer: Entrant, part: str = "mean") -> Entrant:
        """Our model that is as accurate with the least of that part of its cost, or else our most accurate."""
        wanted = min(peer.accuracy, self.best_accuracy)
        enough = [own for own in self.ours if own.accuracy >= wanted]
        return min(enough, key=lambda own: getattr(self.cost_on_m0(own), part))


def field_of(name: str) -> Field:
    signals = signal_set(name)
    ours = [our_entrant(signals, model) for model in our_models(signals.training.study)]
    return Field(
        name,
        ours,
        forest_entrants(signals),
        striding_entrants(signals),
        network_entrant(signals),
        minirocket_accuracy(signals),
    )
