"""The alarm in C: from results to alarms. Start at `stage.py`."""
