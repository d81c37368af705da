import os

# Libraries read these on import. Without the first, one of scikit-learn's estimator checks skips.
os.environ["SCIPY_ARRAY_API"] = "1"
# Every core already runs tests, and threads that spin while they wait for one make a small fit many times slower.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pytest
from hypothesis import HealthCheck, settings

from stopped_clock import StoppedClock
from support import clinic

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def _private_build_cache(tmp_path_factory):
    os.environ["FIRMFIT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def models():
    """One model per method, and an imported forest, all of the synthetic clinic."""
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    from firmfit import trainer

    X = clinic()
    y = X.pop("died")
    encoder = make_column_transformer((OrdinalEncoder(), ["ward", "smoker"]), remainder="passthrough")
    estimators = {
        "rank": trainer.RankLinearClassifier(),
        "owod": trainer.OWODClassifier(6, bins=10, k=2),
        "owod-fitted": trainer.FittedOWODClassifier(6),
        "additive": trainer.AdditiveClassifier(6, segments=3),
        "forest": make_pipeline(encoder, RandomForestClassifier(3, max_depth=4, random_state=0)),
    }
    return {
        name: trainer.Model.from_estimator(e.fit(X, y), X, y, name="heart") for name, e in estimators.items()
    }


@pytest.fixture
def folder(tmp_path, monkeypatch, models):
    """A working folder with clinic.csv and the additive model heart.json."""
    monkeypatch.chdir(tmp_path)
    clinic().to_csv("clinic.csv", index=False)
    models["additive"].save("heart.json")
    return tmp_path


@pytest.fixture
def clock(monkeypatch):
    """A test that asks for this sees no request repeated but those that it loses itself."""
    return StoppedClock(monkeypatch)


@pytest.fixture
def short_test_signals(monkeypatch):
    """Less of the noise that `verify` sends to a signal model, where its front end is not what is tested."""
    monkeypatch.setattr("firmfit.codegen.stages.front_end.test_signals._NOISE_SAMPLES", 120)
