"""What all of scikit-learn's members share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier

from ...errors import InputError
from ...heads.calibration import Calibration
from ...heads.softmax import Softmax
from ...support.arrays import Floats
from ..protocol import Link, Member, step_refusal


class ScikitMember(Member):
    def __init__(self, fitted: Any, name: str) -> None:
        self.fitted, self.name = fitted, name
        self.method = f"scikit-learn {type(fitted).__name__}"
        self.classes = list(fitted.classes_) if is_classifier(fitted) else None
        self.column_names = getattr(fitted, "feature_names_in_", None)

    def refusal(self, cause: str) -> InputError:
        return step_refusal(self.name, self.fitted, cause)

    def scores(self, transformed: Any) -> Floats:
        own = self.fitted.decision_function(transformed) if self.classes else self.predict(transformed)
        return np.asarray(own, dtype=np.float64)

    def predict(self, transformed: Any) -> NDArray[Any]:
        answers = np.asarray(self.fitted.predict(transformed))
        return answers[:, 0] if answers.shape[1:] == (1,) else answers

    def probabilities(self, transformed: Any) -> Floats | None:
        if not hasattr(self.fitted, "predict_proba"):
            return None
        return np.asarray(self.fitted.predict_proba(transformed), dtype=np.float64)

    def logits(self, slope: float = 1) -> Link | None:
        """The link of scores that are logits."""
        if self.classes is None:
            return None
        if self.outputs == 1:
            return Calibration(slope=slope, offset=0)
        return Softmax(slope=slope, offsets=[0] * self.outputs)
