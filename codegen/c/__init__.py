"""Pieces of C text: identifiers, literals, comments, constant tables and branches."""
