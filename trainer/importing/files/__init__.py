"""`import_model`: a saved model file and a table in, a `Model` out. Start at `importing.py`."""
