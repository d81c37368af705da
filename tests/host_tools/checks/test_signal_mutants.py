"""Any mistake in a front end that changes some result makes verify fail. Here a seeded part of them is tried."""

import numpy as np
import pytest
from signal_models import walker

from firmfit.codegen.header import header
from firmfit.host_tools import verify
from mutants import Application, mutants
from support import need

KINDS = ["number", "operator", "type", "cast", "name", "dropped line", "swapped lines"]


@pytest.mark.sweep
def test_no_mutant_of_the_front_end_that_changes_a_result_survives(tmp_path):
    need("gcc")
    model = walker()
    text, path = header(model), tmp_path / "random.h"
    path.write_text(text)
    application = Application(model, tmp_path, 10)
    right = application.results()
    assert right.endswith(b" 1")  # the self-test passes

    first, last = text.index("/* Filter and tally"), text.rindex("random_features(const")
    candidates = [mutant for mutant in mutants(text) if first < mutant.start < last]
    np.random.default_rng(0).shuffle(candidates)
    caught = set()
    for mutant in candidates:
        if mutant.kind in caught:
            continue
        path.write_text(mutant.apply(text))
        if application.results(seconds=1) not in (None, right):
            found = verify(model, board="native", header=path, timeout=0.5)
            # On a busy computer, a harmless mutant can seem to hang.
            assert not found.passed or application.results() == right, mutant.describe(text)
            # The self-test would catch most, so only what the samples show counts.
            if found.mismatches:
                caught.add(mutant.kind)
    assert caught == set(KINDS)
