"""LightGBM: a scikit-learn wrapper, a Booster, or a saved file."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ...errors import InputError
from ...support.arrays import Floats
from ..foreign import as_probabilities, library, refusing_damage
from ..protocol import step_refusal
from .lightgbm_format import LightgbmModel, read_model
from .member import Boosted, mostly_holds


class Lightgbm(Boosted):
    is_absent_a_gap = False

    def __init__(self, model: LightgbmModel, booster: Any) -> None:
        super().__init__("LightGBM", model.ensemble, dict.fromkeys(model.zero_gaps, 0.0))
        self._model, self._booster = model, booster

    def _margins(self, matrix: Floats) -> Any:
        return self._model.scale * self._booster.predict(matrix, raw_score=True)

    def probabilities(self, transformed: Any) -> Floats | None:
        if self.classes is None:
            return None
        return as_probabilities(self._booster.predict(self.matrix(transformed)))

    def _find_categories(self, frame: pd.DataFrame) -> dict[int, list[Any]]:
        """The model lists the categories of some columns in order, but does not say of which."""
        lists, features = self._model.category_lists, range(self.width)
        typed = [at for at in features if isinstance(frame.dtypes.iloc[at], pd.CategoricalDtype)]
        # Only ordered categories are split as numbers.
        unordered = [at for at in features if self._model.ranges[at] is None]
        for candidates in typed, unordered, features:
            earliest = self._place(frame, lists, candidates)
            latest = self._place(frame, reversed(lists), reversed(candidates))
            if len(earliest) == len(lists) and _recoded(earliest) == _recoded(latest):
                return earliest
        if len(earliest) == len(lists):
            first, second, *_ = sorted(_recoded(earliest).keys() ^ _recoded(latest).keys() or earliest)
            raise InputError(
                f"The LightGBM model has a list of categories that could be of {self._title(first)} or of "
                f"{self._title(second)}. In Python, give Model.from_estimator a DataFrame with the types of training."
            )
        raise InputError(
            f"The LightGBM model has the categories of {len(lists)} of its columns, but only {len(earliest)} "
            "can be found by what they hold. Spell the categories as in training, and not as their codes."
        )

    def _place(
        self, frame: pd.DataFrame, lists: Iterable[list[Any]], candidates: Iterable[int]
    ) -> dict[int, list[Any]]:
        """Each list in turn goes to the next feature that it fits, as far as there is one."""
        placed, remaining = {}, iter(candidates)
        for names in lists:
            for feature in remaining:
                low, high = self._model.ranges[feature] or (0, 0)
                if low >= 0 and high < len(names) and mostly_holds(frame.iloc[:, feature], names):
                    placed[feature] = names
                    break
        return placed


def _recoded(placed: dict[int, list[Any]]) -> dict[int, list[Any]]:
    """Without the categories 0, 1, 2 and so on, which are their own codes in whichever column."""
    return {feature: names for feature, names in placed.items() if names != list(range(len(names)))}


def member_of(fitted: Any, name: str) -> Lightgbm:
    import lightgbm

    # Both model_to_string and predict stop at the best round.
    if isinstance(fitted, lightgbm.Booster):
        return Lightgbm(read_model(fitted.model_to_string()), fitted)
    if not isinstance(fitted, lightgbm.LGBMModel) or not fitted.__sklearn_is_fitted__():
        raise step_refusal(name, fitted, "is not a fitted LightGBM model.")
    member = Lightgbm(read_model(fitted.booster_.model_to_string()), fitted.booster_)
    member.check_role(name, fitted, isinstance(fitted, lightgbm.LGBMClassifier))
    if isinstance(fitted, lightgbm.LGBMClassifier):
        member.classes = list(fitted.classes_)
    return member


def read_file(source: str, data: bytes) -> Lightgbm:
    lightgbm = library("lightgbm", "lightgbm")
    with refusing_damage(source, "LightGBM"):
        model = read_model(data.decode())
    return Lightgbm(model, lightgbm.Booster(model_str=model.checked_text))
