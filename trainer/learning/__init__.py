"""Learning a front end from recordings: the bank of features, their costs, and the choice among them."""
