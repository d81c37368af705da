"""Pieces of C text: identifiers, literals, constant tables and branches."""
