"""Tables 3 to 5 of Lolaev et al. 2023, with and without the follow-up time.

    python examples/ranking_paper.py heart_failure.csv

Each cell is training / test, as a mean over shuffled 4-fold cross-validations.
"""

import argparse
import warnings
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import RepeatedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from firmfit.trainer import load_dataset
from firmfit.trainer.data.dataset import Dataset
from firmfit.trainer.fitting.settings import Setting
from firmfit.trainer.methods.ranking import best_border, rank_features
from firmfit.trainer.support.arrays import Bools
from firmfit.trainer.tasks.binary.metrics import metrics_of

Learner = Callable[[Dataset], Callable[[Dataset], Bools]]

METRICS = ("precision", "recall", "f1", "accuracy")
BY_RANK = ["time", "serum_creatinine", "ejection_fraction", "serum_sodium", "age", "platelets"]
GROUPS = [
    *(BY_RANK[:count] for count in range(2, 7)),
    ["time", "age", "high_blood_pressure"],
    ["time", "age", "high_blood_pressure", "sex", "smoking"],
]
PEERS = {
    "SVM": SVC(),
    "MLP": MLPClassifier((1000,), random_state=0),
    "kNN (3 neighbours)": KNeighborsClassifier(3),
    "nearest neighbour": KNeighborsClassifier(1),
    "random forest": RandomForestClassifier(random_state=0),
    "gradient boosting": GradientBoostingClassifier(random_state=0),
}


def ranked_linear(training: Dataset) -> Callable[[Dataset], Bools]:
    fit = Setting("rank", (), len(training.columns)).fit(training.clean())
    return lambda data: (
        fit.scorer.score([data.values[column] for column in fit.columns]) > (fit.threshold or 0)
    )


def every_direction(training: Dataset) -> Callable[[Dataset], Bools]:
    """The earlier method, which tries all directions for the best-ranked score. A set ties with its negation."""
    fit = Setting("rank", (), len(training.columns)).fit(training.clean())

    def terms(data: Dataset) -> Any:
        return np.array(fit.scorer.explain([data.values[column] for column in fit.columns]))

    choices = [np.array([1, *rest]) for rest in product([1, -1], repeat=len(fit.columns) - 1)]
    own = terms(training)
    border, signs = max(
        ((best_border(s @ own, training.truth), s) for s in choices), key=lambda pair: pair[0].rank
    )
    return lambda data: border.direction * (signs @ terms(data) - border.midpoint) > 0


def peer(classifier: Any) -> Learner:
    def learn(training: Dataset) -> Callable[[Dataset], Bools]:
        with warnings.catch_warnings(action="ignore"):
            fitted = make_pipeline(MinMaxScaler(), clone(classifier)).fit(
                np.array(training.values).T, training.truth
            )
        return lambda data: fitted.predict(np.array(data.values).T)

    return learn


def row(title: str, data: Dataset, learn: Learner, repeats: int) -> str:
    figures = []
    for split in RepeatedKFold(n_splits=4, n_repeats=repeats, random_state=0).split(data.truth):
        parts = [data.take(rows) for rows in split]
        predict = learn(parts[0])
        both = [metrics_of(part.truth, np.where(predict(part), 1.0, -1.0)) for part in parts]
        figures.append([[metrics[name] for metrics in both] for name in METRICS])
    return "".join(f"{training:.2f}/{test:.2f}  " for training, test in np.mean(figures, axis=0)) + title


def report(path: str, drop: list[str], repeats: int) -> None:
    def table(title: str, rows: list[tuple[str, Dataset, Learner]], repeats: int) -> None:
        print(f"\n{title}, {'without' if drop else 'with'} time\n{''.join(f'{name:11}' for name in METRICS)}")
        print(*Parallel(n_jobs=-1)(delayed(row)(*entry, repeats) for entry in rows), sep="\n")

    data = load_dataset(path, "DEATH_EVENT", drop=drop)
    singles = [
        (f"{entry.feature.column.name} (rank {entry.border.rank:.2f})", data.select([entry.index]))
        for entry in rank_features(data.clean())
    ]
    names = [[name for name in group if name not in drop] for group in GROUPS]
    groups = [(", ".join(group), load_dataset(path, "DEATH_EVENT", features=group)) for group in names]
    table("Table 3: single features", [(*single, ranked_linear) for single in singles], repeats)
    table(
        "Table 4: scikit-learn",
        [(name, data, peer(one)) for name, one in PEERS.items()],
        max(1, repeats // 25),
    )
    table("Table 5: groups of features", [(*group, ranked_linear) for group in groups], repeats)
    table("The earlier search over all directions", [(*group, every_direction) for group in groups], repeats)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--repeats", type=int, default=100)
    arguments = parser.parse_args()
    for dropped in [], ["time"]:
        report(arguments.table, dropped, arguments.repeats)
