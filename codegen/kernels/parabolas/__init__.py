"""The C of a sum of parabolas, around the kernel of its curves."""
