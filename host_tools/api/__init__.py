"""The public functions. Each one's keywords are its command's options. Start at `verify.py`.

A model is a `Model` or the path of one. Data is a path, a DataFrame, an array, or a `Table` from `read_table`,
which alone takes the options that say how to read a file.
"""
