"""Tables in, a `Model` out."""

from typing import TYPE_CHECKING

from .support.lazy import lazy_exports

if TYPE_CHECKING:
    from .data.drafting import draft_schema as draft_schema
    from .data.loading import load_dataset as load_dataset
    from .data.schema import Schema as Schema
    from .evaluation.comparing import compare as compare
    from .evaluation.evaluating import evaluate as evaluate
    from .evaluation.predictions import predict as predict
    from .fitting.classifiers import (
        AdditiveClassifier as AdditiveClassifier,
        AutoClassifier as AutoClassifier,
        NetworkClassifier as NetworkClassifier,
        TreesClassifier as TreesClassifier,
    )
    from .fitting.regressors import (
        AdditiveRegressor as AdditiveRegressor,
        AutoRegressor as AutoRegressor,
        NetworkRegressor as NetworkRegressor,
        TreesRegressor as TreesRegressor,
    )
    from .fitting.two_classes import (
        FittedOWODClassifier as FittedOWODClassifier,
        OWODClassifier as OWODClassifier,
        RankLinearClassifier as RankLinearClassifier,
    )
    from .heads.results import Label as Label
    from .importing.files.importing import import_model as import_model
    from .importing.parameters import (
        from_coefficients as from_coefficients,
        from_owod as from_owod,
        from_owod_weights as from_owod_weights,
    )
    from .inputs.input import Flag as Flag
    from .methods.ranking import rank as rank
    from .model.model import Model as Model
    from .recordings.loading import load_recordings as load_recordings
    from .signals.alarm import AlarmState as AlarmState
    from .support.notices import ReadingWarning as ReadingWarning
    from .tables import read_table as read_table
    from .training import train as train
    from .tuning.tuning import tune as tune

_MODULES = {
    "Model": "model.model",
    "Label": "heads.results",
    "Flag": "inputs.input",
    "Schema": "data.schema",
    "read_table": "tables",
    "ReadingWarning": "support.notices",
    "load_dataset": "data.loading",
    "train": "training",
    "tune": "tuning.tuning",
    "AlarmState": "signals.alarm",
    "load_recordings": "recordings.loading",
    "compare": "evaluation.comparing",
    "evaluate": "evaluation.evaluating",
    "predict": "evaluation.predictions",
    "rank": "methods.ranking",
    "draft_schema": "data.drafting",
    "AdditiveClassifier": "fitting.classifiers",
    "AutoClassifier": "fitting.classifiers",
    "NetworkClassifier": "fitting.classifiers",
    "TreesClassifier": "fitting.classifiers",
    "AdditiveRegressor": "fitting.regressors",
    "AutoRegressor": "fitting.regressors",
    "NetworkRegressor": "fitting.regressors",
    "TreesRegressor": "fitting.regressors",
    "FittedOWODClassifier": "fitting.two_classes",
    "OWODClassifier": "fitting.two_classes",
    "RankLinearClassifier": "fitting.two_classes",
    "import_model": "importing.files.importing",
    "from_coefficients": "importing.parameters",
    "from_owod": "importing.parameters",
    "from_owod_weights": "importing.parameters",
}
__all__ = [*_MODULES]
__getattr__ = lazy_exports(__name__, _MODULES)
