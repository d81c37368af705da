"""A sum of curves: a bias plus one curve or category table per input."""
