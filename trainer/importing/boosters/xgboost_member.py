"""XGBoost: a scikit-learn wrapper, a Booster, or a saved file."""

import json
import warnings
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...support.arrays import Floats
from ..foreign import as_probabilities, library, refusing_damage
from ..protocol import step_refusal
from . import ubjson
from .member import Boosted, mostly_holds
from .xgboost_format import PackedTexts, XgboostModel, read_model


class Xgboost(Boosted):
    is_single = True
    is_absent_a_gap = True

    def __init__(self, model: XgboostModel, booster: Any, missing: float = np.nan) -> None:
        gap_codes = {} if np.isnan(missing) else dict.fromkeys(range(model.ensemble.width), missing)
        super().__init__("XGBoost", model.ensemble, gap_codes)
        self._model, self._booster, self._missing = model, booster, missing
        if model.rounds < model.all_rounds:
            self.notes = [
                f"It stopped early. As in XGBClassifier and XGBRegressor, only its best {model.rounds:,} of "
                f"{model.all_rounds:,} rounds count."
            ]

    def _margins(self, matrix: Floats) -> Any:
        return self._run(matrix, "margin")

    def probabilities(self, transformed: Any) -> Floats | None:
        # multi:softmax answers with a class alone, and XGBClassifier then takes the softmax itself too.
        if self.classes is None or self.raw_outputs > 1:
            return self.linked_scores(transformed)
        return as_probabilities(self._run(self.matrix(transformed), "value"))

    def _run(self, matrix: Floats, kind: str) -> Any:
        return self._booster.inplace_predict(
            matrix,
            iteration_range=(0, self._model.rounds),
            predict_type=kind,
            missing=self._missing,
            validate_features=False,
        )

    def _find_categories(self, frame: pd.DataFrame) -> dict[int, list[Any]]:
        named = {}
        for feature in self._model.categorical:
            column, stored = frame.iloc[:, feature], self._model.categories.get(feature)
            if stored is not None:
                named[feature] = self._stored_names(feature, stored, column)
            elif isinstance(column.dtype, pd.CategoricalDtype):
                named[feature] = list(column.cat.categories)
            elif self.column_names and not self._model.categories and not (column == 0).any():
                raise InputError(
                    f"The XGBoost model has categories in {self._title(feature)}, but not their names, which "
                    "XGBoost keeps since version 3.1. Fit it with that, or give the column as its codes from 0."
                )
        return named

    def _stored_names(self, feature: int, stored: list[int] | PackedTexts, column: pd.Series) -> list[Any]:
        names: list[Any] | None = stored if isinstance(stored, list) else stored.unpack()
        if isinstance(stored, PackedTexts):
            own = [str(name) for name in column.dropna().astype("category").cat.categories]
            if stored.is_of(own) and (names is None or not "".join(own).isascii()):
                names = own
        if names is None:
            raise InputError(
                f"XGBoost has kept only a part of the names of the categories in {self._title(feature)}, as they "
                "are not ASCII. Give rows that hold every category of training and no other, or rename them and "
                "fit again."
            )
        if not mostly_holds(column, names):
            raise InputError(
                f"Most cells of {self._title(feature)} are none of the categories that the XGBoost model has for "
                "it. Spell them as in training."
            )
        return names


def member_of(fitted: Any, name: str) -> Xgboost:
    import xgboost

    if isinstance(fitted, xgboost.Booster):
        # Unlike the wrappers, a Booster predicts with the rounds after its best one too.
        return Xgboost(read_model(_content(fitted), stops_at_best=False), fitted)
    if not isinstance(fitted, xgboost.XGBModel) or not fitted.__sklearn_is_fitted__():
        raise step_refusal(name, fitted, "is not a fitted XGBoost model.")
    booster = fitted.get_booster()
    missing = np.nan if fitted.missing is None else float(fitted.missing)
    member = Xgboost(read_model(_content(booster), stops_at_best=True), booster, missing)
    member.check_role(name, fitted, isinstance(fitted, xgboost.XGBClassifier))
    return member


def _content(booster: Any) -> Any:
    return json.loads(booster.save_raw("json"))


def read_file(source: str, data: bytes) -> Xgboost:
    xgboost = library("xgboost", "xgboost")
    with refusing_damage(source, "XGBoost"):
        content = ubjson.loads(data) if data.startswith(b"{L") else json.loads(data)
        model = read_model(content, stops_at_best=True)
        # It warns of each file that an older version saved.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            booster = xgboost.Booster(model_file=bytearray(data))
            booster.num_features()  # which makes it check its settings
    return Xgboost(model, booster)
