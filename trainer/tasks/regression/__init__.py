"""The task of estimating a number."""
