"""Instructions, cycles and flash, beside the peers'."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from firmfit.trainer import Model
from firmfit.trainer.data.dataset import Dataset
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.settings import Setting, grid
from firmfit.trainer.fitting.training import make_model
from firmfit.trainer.methods.owod import distances_of
from firmfit.trainer.methods.ranking import best_ranked
from firmfit.trainer.model.model import Optimize
from firmfit.trainer.scorers import Owod
from firmfit.trainer.support.plurals import counted

from . import peers, table_peers
from .accuracy import forest_auc, setting_auc
from .harness import CPUS, Cost, Predictor, mean_cost, measure, ours, ratios
from .plot import save_plot
from .tables import accuracy_set, dataset, filled, markdown

# How many times faster and smaller: by the forest on a Cortex-M0, and for all on the other CPUs.
_FOREST_TARGETS = {(3, 4): (3, 3), (10, 4): (3, 3), (30, 6): (10, 20)}
_ELSEWHERE = (3, 1)
_LOGISTIC_TARGETS = {"microbit": (45, 20, 20), "stm32f4": (3, 1.5, 1)}  # against each peer in turn
_NARROWEST = "coimbra"  # its settings suit every table


def _fitted(data: Dataset, setting: Setting, optimize: Optimize = "speed") -> Predictor:
    model = make_model(data, setting, Search(data, [setting]).fit(setting), "model")
    return ours(model, data.values_of(model.inputs), optimize)


def _over_tables(predictor: Callable[[str], Predictor], board: str) -> Cost | None:
    return mean_cost([measure(predictor(name), board) for name in accuracy_set()])


def _name(setting: Setting) -> str:
    name, segments = f"`{setting.method}`, {setting.features} inputs", dict(setting.options).get("segments")
    return f"{name}, {counted(int(segments), 'segment')} each" if segments else name


@cache
def _our_cost(setting: Setting, board: str) -> Cost | None:
    return _over_tables(lambda name: _fitted(dataset(name), setting), board)


@cache
def _forest(size: tuple[int, int], name: str) -> Predictor:
    X = peers.as_int16(filled(dataset(name)))
    return peers.emlearn_forest(peers.forest(*size).fit(X, dataset(name).truth), X)


@cache
def _emlearn_cost(size: tuple[int, int], board: str) -> Cost | None:
    return _over_tables(partial(_forest, size), board)


def _cheapest(auc: float) -> Setting:
    """Of the curves that are as accurate with the fewest inputs, those with the fewest instructions."""
    families: dict[object, list[Setting]] = {}
    for setting in sorted(grid("auto", dataset(_NARROWEST)), key=lambda setting: setting.features):
        if setting.gives_curves:
            families.setdefault(setting.family, []).append(setting)
    reaching = [next((s for s in family if setting_auc(s) >= auc), None) for family in families.values()]
    return min(
        filter(None, reaching), key=lambda setting: getattr(_our_cost(setting, "microbit"), "mean", np.inf)
    )


def _equal_accuracy(plot: Path) -> dict[str, str]:
    matches, rows = {size: _cheapest(forest_auc(*size)) for size in peers.FORESTS}, []
    for board, cpu in CPUS.items():
        for size, setting in matches.items():
            theirs, own = _emlearn_cost(size, board), _our_cost(setting, board)
            targets = _FOREST_TARGETS[size] if board == "microbit" else _ELSEWHERE
            rows.append(
                (cpu, peers.forest_name(size), theirs or "does not fit", own, *ratios(theirs, own, *targets))
            )
    pairs = [
        (peers.forest_name(size), f"{forest_auc(*size):.3f}", _name(s), f"{setting_auc(s):.3f}")
        for size, s in matches.items()
    ]
    series = {
        "firmfit": [(_our_cost(setting, "microbit"), setting_auc(setting)) for setting in matches.values()],
        "emlearn forests": [(_emlearn_cost(size, "microbit"), forest_auc(*size)) for size in matches],
    }
    save_plot(plot, series)
    return {
        "matches": markdown(
            ["forest", "its AUC", "our cheapest model that is as accurate", "its AUC"], pairs
        ),
        "forests": markdown(["CPU", "forest", "emlearn", "firmfit", "faster", "smaller"], rows),
    }


def _logistic() -> str:
    data = dataset("heart_failure")
    X = filled(data)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, data.truth)
    model, scaled = Model.from_estimator(pipeline, X), pipeline[0].transform(X)
    checked, rows = table_peers.checked_logistic(pipeline, X, model.inputs), []
    for board, cpu in CPUS.items():
        own = measure(ours(model, model.read(X)), board)
        theirs = (
            measure(peers.m2cgen_logistic(pipeline[1], scaled, board), board),
            min(filter(None, (measure(each, board) for each in checked)), key=lambda cost: cost.mean),
            measure(peers.float32_logistic(pipeline[1], scaled), board),
        )
        cells = [
            f"{cost}: {ratios(cost, own, target)[0]}"
            for cost, target in zip(theirs, _LOGISTIC_TARGETS.get(board, (3, 3, 3)), strict=True)
        ]
        rows.append((cpu, own, *cells, measure(peers.bare_dot_product(pipeline[1], scaled), board)))
    head = ["m2cgen", "float32 with our checks", "float32 with none", "bare integer dot product"]
    return markdown(["CPU", "firmfit", *head], rows)


def _straight_lines() -> str:
    rows = []
    for name in accuracy_set():
        data = dataset(name)
        for count in 2, 5, len(data.columns):
            setting = Setting("rank", (), count)
            model = make_model(data, setting, Search(data, []).fit(setting), "model")
            values = data.values_of(model.inputs)
            in_range = model.results_of(values, integer=True).flags == 0
            cost, limit = measure(ours(model, [column[in_range] for column in values])), 9 * count + 15
            verdict = "met" if cost and cost.worst <= limit else "**missed**"
            if any(input.type == "int32" for input in model.inputs):
                verdict += " (has 32-bit inputs)"
            rows.append((name, count, cost, limit, verdict))
    return markdown(["table", "inputs", "firmfit `rank`", "9 n + 15", "target"], rows)


def _owod() -> str:
    rows = []
    targets = {(name, "microbit"): 150 if name == "heart_failure" else 125 for name in accuracy_set()}
    targets |= {("heart_failure", board): 1 for board in CPUS if board != "microbit"}
    for (name, board), target in targets.items():
        data = dataset(name)
        setting, sample = Setting("owod", (("bins", 20), ("k", 1)), len(data.columns)), data.clean()
        ranked, scorer = best_ranked(sample, [setting.features]), setting.fit(sample).scorer
        assert isinstance(scorer, Owod)
        numbers = np.array([entry.numbers for entry in ranked]).T
        theirs = measure(
            peers.float32_owod(distances_of(ranked, sample.truth, 20, 1), scorer.cutoff, numbers), board
        )
        own = measure(_fitted(data, setting), board)
        rows.append((CPUS[board], name, theirs, own, ratios(theirs, own, target)[0]))
    return markdown(["CPU", "table", "Algorithm 1 in float32", "firmfit", "faster"], rows)


def _modes() -> str:
    data, setting, rows = dataset("wdbc"), Setting("additive", (("segments", 3), ("prior", 1.0)), 30), []
    for board, cpu in CPUS.items():
        speed, small = measure(_fitted(data, setting), board), measure(_fitted(data, setting, "size"), board)
        rows.append((cpu, speed, small, ratios(speed, small, smaller=2)[1]))
    return markdown(["CPU", "`speed`", "`size`", "smaller"], rows)


def device(plot: Path) -> dict[str, str]:
    tables = _equal_accuracy(plot)
    return tables | {"logistic": _logistic(), "lines": _straight_lines(), "owod": _owod(), "modes": _modes()}
