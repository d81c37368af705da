"""The one definition of each metric, and its confidence interval."""
