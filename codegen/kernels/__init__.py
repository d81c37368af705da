"""For each shape of scorer, the tables and statements that its template prints."""
