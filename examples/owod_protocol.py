"""The protocol of Noonpan et al. 2025 on a SYNTHETIC cohort: clean, balance, split 80/20, 8 to 20 features.

    python examples/owod_protocol.py

The paper's hospital records are not public. This seeded cohort has the paper's biomarkers, ranges and
class sizes, but the differences between its classes are invented. It says nothing about real patients.
"""

import numpy as np
import pandas as pd

from firmfit.trainer import FittedOWODClassifier, OWODClassifier, Schema, load_dataset
from firmfit.trainer.data.folds import hold_out
from firmfit.trainer.evaluation.baselines import frame_of
from firmfit.trainer.tasks.binary.metrics import metrics_of

# Lowest value, highest value and decimals, from the paper's Table 2.
BIOMARKERS = {
    "weight": (40.1, 116.3, 1), "height": (150.1, 185.0, 1), "BMI": (11.76, 39.57, 2), "SBP": (76, 199, 0),
    "DBP": (61, 126, 0), "FBS": (62, 495, 0), "TGS": (51, 199, 0), "TC": (101, 429, 0), "HDL": (31, 93, 0),
    "LDL": (51, 196, 0), "HB": (10.1, 20.1, 2), "WBC": (3100, 19900, 0), "NEUT": (30.2, 89.9, 1),
    "PLAT": (101_000, 585_000, -3), "LYMP": (10.1, 59.0, 1), "CREA": (0.35, 2.99, 2), "BUN": (4, 49, 0),
    "TSH": (0.01, 5.97, 2), "K": (1.4, 7.8, 1), "sodium": (109, 167, 0), "CO2": (11, 45, 0),
}  # fmt: skip


def synthetic_cohort() -> pd.DataFrame:
    random = np.random.default_rng(0)
    dementia = random.permutation(np.arange(12_222) < 5563)
    columns = {}
    for name, (low, high, decimals) in BIOMARKERS.items():
        centre = 0.4 + dementia * random.normal(0, 0.05)
        firmness = np.where(dementia, random.uniform(8, 20), 8)
        shares = random.beta(centre * firmness, (1 - centre) * firmness)
        values = (low + (high - low) * shares).round(decimals)
        # Gaps and typing errors strike both classes alike.
        accident = random.random(len(values))
        columns[name] = np.select([accident < 0.05, accident < 0.052], [np.nan, values * 100], values)
    return pd.DataFrame(columns).assign(synthetic_diagnosis=np.where(dementia, "dementia", "heart failure"))


if __name__ == "__main__":
    schema = Schema.model_validate(
        {"columns": {name: {"range": entry[:2]} for name, entry in BIOMARKERS.items()}}
    )
    data = load_dataset(
        synthetic_cohort(),
        "synthetic_diagnosis",
        positive=["dementia"],
        schema=schema,
        fill="mode",
        balance=True,
    )
    # Splitting comes first, so that cleaning and balancing learn nothing from the test rows.
    training, test = (data.take(rows) for rows in hold_out(data, 0.2))
    sample = training.clean()
    print(
        f"SYNTHETIC cohort: {len(sample.truth):,} cleaned and balanced training rows, {len(test):,} test rows"
    )
    print("method       features  accuracy  sensitivity  specificity  AUC  (all on synthetic data)")
    for name, kind in {"owod": OWODClassifier, "owod-fitted": FittedOWODClassifier}.items():
        for features in 8, 12, 16, 20:
            fitted = kind(features).fit(frame_of(sample), sample.truth)
            metrics = metrics_of(test.truth, fitted.decision_function(frame_of(sample, test.values)))
            print(
                "{:12} {:8} {accuracy:9.3f} {recall:12.3f} {specificity:12.3f} {auc:6.3f}".format(
                    name, features, **metrics
                )
            )
