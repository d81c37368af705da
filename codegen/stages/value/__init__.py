"""The head of a regression."""
