"""On few rows, the folds' scores differ in scale from the final fit's, and an alarm's threshold must suit that fit."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import evaluate, load_dataset, train

PER_HOUR = 4


def _minutes(count, seed):
    """Synthetic. The last three of every ten are an event, in which one column is two deviations higher."""
    event = (np.arange(count) % 10 >= 7).astype(int)
    values = np.random.default_rng(seed).normal(size=(count, 3))
    values[:, 0] += 2 * event
    return pd.DataFrame(values.round(2), columns=["a", "b", "c"]).assign(event=event)


@pytest.mark.parametrize(
    ("method", "count", "seed", "least_found"),
    [
        # The final fit is nearly flat. The best threshold at this rate would find 99% of the events.
        ("network", 60, 1, 0.8),
        # One fold scores a row above all that the final fit gives. Training promises one event in four.
        ("network", 40, 3, 0.25),
        ("trees", 40, 3, 0.25),
    ],
)
def test_the_alarm_finds_new_events_at_the_rate_asked_for(method, count, seed, least_found):
    data = load_dataset(_minutes(count, seed), "event", rate=1 / 60)
    model = train(data, method=method, alarm="1/1", max_false_alarms=PER_HOUR).model
    metrics = evaluate(model, _minutes(2_000, 99)).alarms.figures.metrics
    assert metrics["events_found"].value >= least_found
    assert metrics["false_alarms_per_hour"].value <= PER_HOUR
