"""Kernels for a network. Both feed an array of activations, and pass it through layer after layer."""

from dataclasses import dataclass

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.network.layers import GUARD_BITS
from ....trainer.scorers.network.scorer import IntegerNetwork
from ...interface import Interface
from ...stages.screening.table import screening
from ..protocol import Kernel
from .feeds import Feeds, UnrolledFeed, feeds_of, unroll_feeds
from .layers import WEIGHT_LIFT, Dense, dense_layers


@dataclass(frozen=True, kw_only=True)
class NetworkKernel(Kernel):
    feeds: Feeds
    unrolled: list[UnrolledFeed]  # for speed alone
    layers: list[Dense]
    arrays: dict[str, int]  # the length of each array of activations
    guard_bits: int = GUARD_BITS
    weight_lift: int = WEIGHT_LIFT


def network_kernel(model: Model, interface: Interface, optimize: Optimize) -> NetworkKernel:
    scorer = model.integer.scorer
    assert isinstance(scorer, IntegerNetwork)
    feeds = feeds_of(interface, scorer)
    layers = dense_layers(interface.prefix, scorer, model.head.score_names, optimize)
    arrays: dict[str, int] = {}
    for layer in layers:
        arrays[layer.source] = max(layer.taken, arrays.get(layer.source, 0))
    return NetworkKernel(
        template=f"kernels/network/{optimize}.h.j2",
        screening=screening(interface, feeds.columns, feeds.notes),
        feeds=feeds,
        unrolled=unroll_feeds(interface, scorer, feeds) if optimize == "speed" else [],
        layers=layers,
        arrays=arrays,
    )
