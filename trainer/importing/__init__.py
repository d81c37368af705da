"""Models that were trained elsewhere. Nothing here unpickles a file."""
