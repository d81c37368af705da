"""A blend: another scorer's scores become probabilities, and those of several folds add up."""
