"""A random model of any head, with a synthetic table of rows for it."""

import numpy as np
import pandas as pd

from random_models import random_model

NUMBERS = [1, 2]  # kinds of input


def model_and_table(shape, rows=100):
    """The first row has no input at all, and so no result."""
    model, random = random_model(shape, NUMBERS, 2), np.random.default_rng(0)
    columns = {i.name: i.value_at(random.integers(i.span + 1, size=rows)) for i in model.inputs}
    table = pd.DataFrame(columns).assign(note="synthetic")
    table.iloc[0, : len(columns)] = np.nan
    return model, table
