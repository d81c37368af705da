"""The head of a two-class model."""
