"""A sum of trees: a bias plus one leaf of each."""
