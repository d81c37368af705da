"""The parameters of each method that has a classifier and a regressor. Those left at None are cross-validated."""

from dataclasses import dataclass
from numbers import Real

from ..data.dataset import Dataset
from ..errors import InputError
from ..support.options import check_whole
from .estimator import FirmfitEstimator
from .settings import Setting


@dataclass(repr=False, eq=False, kw_only=True)
class AdditiveParameters(FirmfitEstimator):
    _method = "additive"
    _searched = ("segments",)

    segments: int | None = None


@dataclass(repr=False, eq=False, kw_only=True)
class TreesParameters(FirmfitEstimator):
    _method = "trees"
    _searched = ("rounds", "leaves", "rate")

    rounds: int | None = None
    leaves: int | None = None
    rate: float | None = None

    def _settings(self, data: Dataset) -> list[Setting]:
        check_whole("rounds", self.rounds, 1)
        check_whole("leaves", self.leaves, 2)
        if self.rate is not None and not (isinstance(self.rate, Real) and 0 < float(self.rate) <= 1):
            raise InputError(f"rate is above 0 and up to 1, not {self.rate!r}.")
        return super()._settings(data)


@dataclass(repr=False, eq=False, kw_only=True)
class NetworkParameters(FirmfitEstimator):
    _method = "network"
    _searched = ("units", "decay")

    units: int | None = None
    decay: float | None = None
