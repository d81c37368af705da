"""A model's inputs: their integer grids, how they are screened, and how they are found in a table."""
