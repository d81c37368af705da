"""From a table and the user's options to a `Dataset`, and what is learnt of each column."""
