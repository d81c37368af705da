"""Applying models to labelled and unlabelled rows: `predict`, `evaluate` and `compare`."""
