"""The model that every method and every import ends as: its parts, its integer form and its file."""
