"""Alarms that `train --max-false-alarms` sets, on subjects that it has not seen."""

import math
from dataclasses import dataclass

from firmfit.host_tools import Budget
from firmfit.trainer import evaluate, load_recordings, train
from firmfit.trainer.tasks.intervals import Estimate

from .signals import entry_of, split
from .tables import markdown

_FLASH = 2048


@dataclass(frozen=True)
class Aim:
    name: str
    per_hour: float
    seed: int = 0
    interval: str | None = None
    least_found: float = 0
    most_per_hour: float = math.inf


_AIMS = [
    *(Aim("sisfall", 1, seed, least_found=0.99, most_per_hour=2) for seed in range(3)),
    Aim("af_intervals", 1, interval="rr_ms"),
]


def _with_interval(estimate: Estimate, decimals: int) -> str:
    return f"{estimate.value:.{decimals}f} ({estimate.low:.{decimals}f} to {estimate.high:.{decimals}f})"


def _row(aim: Aim) -> list[object]:
    entry, (training, test) = entry_of(aim.name), split(aim.name, every=1)
    shape = {name: entry[name] for name in ("rate", "window", "hop")}
    study = load_recordings(
        training, entry["target"], **shape, group="subject", recording="recording", seed=aim.seed
    )
    budget = Budget(max_flash=_FLASH)
    model = train(study, max_false_alarms=aim.per_hour, interval=aim.interval, admit=budget.admit).model
    evaluated = evaluate(model, test).alarms
    assert evaluated
    assert model.alarm
    figures, trained = evaluated.figures, model.origin.metrics
    found, rate = figures.metrics["events_found"], figures.metrics["false_alarms_per_hour"]
    too_few = f" **short of {aim.least_found:.0%}**" if found.value < aim.least_found else ""
    too_many = f" **above {aim.most_per_hour}**" if rate.value > aim.most_per_hour else ""
    return [
        f"{aim.name}, seed {aim.seed}",
        f"{model.alarm.needed}/{model.alarm.last}",
        f"{figures.found} of {figures.events}: {_with_interval(found, 3)}{too_few}",
        f"{_with_interval(rate, 2)} in {figures.hours:.1f} h{too_many}",
        f"{figures.metrics['delay'].value:.1f}",
        f"{trained['events_found']:.3f} at {trained['false_alarms_per_hour']:.2f}",
        f"{budget.cost_of(model).flash_bytes:,}",
    ]


def alarms() -> dict[str, str]:
    head = ["set", "K/N", "events found", "false alarms per hour", "delay, s", "`train` foretold", "flash"]
    return {"alarms": markdown(head, list(map(_row, _AIMS)))}
