"""A study's labels, in a form that is easy to compare with a list worked by hand."""

import numpy as np


def truths(study):
    """One for each window, with None where it has no label."""
    found = np.full(len(study), None)
    found[study.labelled] = study.truth
    return found.tolist()
