"""Any mistake in a front end that changes some result makes verify fail. Here a seeded part of them is tried."""

import pytest

from firmfit.codegen.header import header
from mutants import assert_each_kind_is_caught, mutants
from signal_models import walker
from support import need


@pytest.mark.sweep
def test_no_mutant_of_the_front_end_that_changes_a_result_survives(tmp_path):
    need("gcc")
    model = walker()
    text = header(model)
    first, last = text.index("/* Filter and tally"), text.rindex("random_features(const")
    candidates = [mutant for mutant in mutants(text) if first < mutant.start < last]
    # The self-test would catch most, so only what the samples show counts.
    assert_each_kind_is_caught(
        model, text, candidates, tmp_path, records=10, counts=lambda found: found.mismatches
    )
