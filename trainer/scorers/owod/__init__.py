"""The published OWOD: how far a record's weighted distances from its targets spread."""
