"""The task of three or more classes."""
