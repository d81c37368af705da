"""From the fields of a record to positions and flags."""
