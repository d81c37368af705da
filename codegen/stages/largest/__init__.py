"""The head of a model of several classes."""
