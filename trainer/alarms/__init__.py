"""Alarms over recordings: when they go off, which events they find, and the choice of an operating point."""
