"""From scores to results."""
