"""The one reader of tables, and the writer of CSV, that every command uses."""

from .categories import match_categories
from .cells import category_key
from .output import csv_text
from .reading import as_table, read_table
from .table import Table

__all__ = ["Table", "as_table", "category_key", "csv_text", "match_categories", "read_table"]
