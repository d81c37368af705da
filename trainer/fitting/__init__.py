"""Choosing and fitting a model: the settings to try, the search, thresholds, `train` and the estimators."""
