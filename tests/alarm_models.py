"""Models with an alarm of a given rule."""

from firmfit.trainer.signals.alarm import Alarm
from random_models import random_model
from signal_models import walker

# K, N and the refractory time. Between them they take every form of history, and every width of counter.
RULES = [
    (1, 1, 0), (1, 1, 3), (1, 4, 255), (1, 255, 256), (3, 3, 2), (255, 255, 600), (2, 3, 0), (3, 4, 9), (2, 5, 65_535),
    (7, 8, 20), (2, 9, 65_536), (8, 16, 1), (9, 17, 40), (5, 18, 0), (3, 19, 30), (19, 20, 0), (128, 255, 2**31 - 1),
]  # fmt: skip


def with_alarm(model, needed, last, refractory=0, labels=(2,)):
    alarm = Alarm(needed=needed, last=last, refractory=refractory, labels=labels)
    return model.model_copy(update={"alarm": alarm})


def table_model(*rule, shape="curves", **labels):
    return with_alarm(random_model(shape, [1, 2], 2), *rule, **labels)


def walker_with_alarm(*rule, head="", **labels):
    return with_alarm(walker(head), *rule, **labels)
