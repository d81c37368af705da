"""Finding the best setting that has an integer form and meets the budget, with few fits and compilations."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..errors import CheckError, FirmfitError, InputError
from ..model.model import Model, Optimize
from ..support.progress import Progress
from .search import Search
from .settings import Setting


@dataclass(frozen=True)
class Refusal:
    """A candidate is over the budget."""

    reason: str  # what the smallest candidate so far would need
    # What this one needs, as a multiple of each limit. It is 0 where that was not measured.
    flash: float = 0
    instructions: float = 0
    ram: float = 0
    optimize: Optimize = "speed"  # the mode that came nearest, whose needs those are


# Given a candidate: the same model in an optimize mode that meets the budget, or else a refusal.
Admit = Callable[[Model], Model | Refusal]
# A search's best among some settings, or among all of them for None.
Best = Callable[[Search, Sequence[Setting] | None], Setting]

_SURELY_OVER = 1.1  # times the limit, for a cost that is foreseen from another setting's
_MOST_FAILURES = 2  # of one method's models to be certified


class Admission:
    """It builds only settings that would win, on all rows. Its verdicts hold for the searches inside folds too."""

    def __init__(
        self,
        build: Callable[[Setting], Model],
        admit: Admit | None,
        outputs: int,
        progress: Progress,
        best: Best = Search.best,
    ) -> None:
        self._build, self._admit, self._outputs, self._progress = build, admit, outputs, progress
        self._best = best
        self.models: dict[Setting, Model] = {}
        self.failures: dict[Setting, InputError] = {}
        self._refusals: dict[Setting, Refusal] = {}

    def choose(self, search: Search) -> Setting:
        """The search's best among those that are admitted. Its model is then in `models`."""
        while True:
            setting = self.favourite(search)
            if setting in self.models or self._try(setting):
                return setting

    def favourite(self, search: Search) -> Setting:
        """The search's best among those that have not been ruled out."""
        if not (self._admit or self.failures):
            return self._best(search, None)
        failures = Counter(setting.method for setting in self.failures)
        untried = [
            setting
            for setting in search.settings
            if setting not in self.failures and setting not in self._refusals
            and failures[setting.method] < _MOST_FAILURES
        ]  # fmt: skip
        if hopeful := [*self.models, *(setting for setting in untried if not self._is_surely_over(setting))]:
            return self._best(search, [setting for setting in search.settings if setting in hopeful])
        # Before giving up, measure the smallest of each method, so that the refusal can say what would do.
        for method in dict.fromkeys(setting.method for setting in untried):
            own = [setting for setting in search.settings if setting.method == method]
            smallest = min(own, key=lambda setting: setting.flash(self._outputs))
            if smallest in untried:
                return smallest
        raise self._problem()

    def _try(self, setting: Setting) -> bool:
        if self._admit:
            tried = len(self.models) + len(self.failures) + len(self._refusals)
            self._progress("Measuring candidates", tried, tried + 1)
        try:
            model = self._build(setting)
        except InputError as problem:
            self.failures[setting] = problem
            return False
        verdict = self._admit(model) if self._admit else model
        if isinstance(verdict, Refusal):
            self._refusals[setting] = verdict
            return False
        self.models[setting] = verdict
        return True

    def _is_surely_over(self, setting: Setting) -> bool:
        """Within a method, costs go roughly as their estimates do. The nearest refused setting gives the scale."""
        refused = [other for other in self._refusals if other.method == setting.method]
        if not refused:
            return False
        if any(other.family == setting.family and other.features < setting.features for other in refused):
            return True

        def growth(other: Setting) -> float:
            return setting.flash(self._outputs) / other.flash(self._outputs)

        nearest = min(refused, key=lambda other: max(growth(other), 1 / growth(other)))
        slowing = setting.instructions(self._outputs) / nearest.instructions(self._outputs)
        refusal = self._refusals[nearest]
        return max(refusal.flash * growth(nearest), refusal.instructions * slowing) > _SURELY_OVER

    def _problem(self) -> FirmfitError:
        if self._refusals:
            return CheckError(list(self._refusals.values())[-1].reason)
        return next(iter(self.failures.values()))
