"""The C of a blend, around the kernel of its inner scorer."""
