"""Boards and their compilers: building firmware, sizing it and uploading it. Start at `building.py`."""
