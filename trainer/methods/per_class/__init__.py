"""Fitting a sum of curves per class."""
