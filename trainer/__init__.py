"""Tables in, a `Model` out."""

from typing import TYPE_CHECKING

from .exports import lazy_exports

if TYPE_CHECKING:
    from .comparison import compare as compare
    from .drafting import draft_schema as draft_schema
    from .estimators import (
        AdditiveClassifier as AdditiveClassifier,
        AutoClassifier as AutoClassifier,
        FittedOWODClassifier as FittedOWODClassifier,
        OWODClassifier as OWODClassifier,
        RankLinearClassifier as RankLinearClassifier,
    )
    from .evaluation import evaluate as evaluate
    from .importing.parameters import (
        from_coefficients as from_coefficients,
        from_owod as from_owod,
        from_owod_weights as from_owod_weights,
    )
    from .inputs import Flag as Flag
    from .labels import Label as Label
    from .loading import load_dataset as load_dataset
    from .model import Model as Model
    from .predictions import predict as predict
    from .ranking import rank as rank
    from .schema import Schema as Schema
    from .tables import read_table as read_table
    from .training import train as train

_MODULES = {
    "Model": "model",
    "Label": "labels",
    "Flag": "inputs",
    "Schema": "schema",
    "read_table": "tables",
    "load_dataset": "loading",
    "train": "training",
    "compare": "comparison",
    "evaluate": "evaluation",
    "predict": "predictions",
    "rank": "ranking",
    "draft_schema": "drafting",
    "AdditiveClassifier": "estimators",
    "AutoClassifier": "estimators",
    "FittedOWODClassifier": "estimators",
    "OWODClassifier": "estimators",
    "RankLinearClassifier": "estimators",
    "from_coefficients": "importing.parameters",
    "from_owod": "importing.parameters",
    "from_owod_weights": "importing.parameters",
}
__all__ = [*_MODULES]
__getattr__ = lazy_exports(__name__, _MODULES)
