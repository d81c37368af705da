"""The kernels of a sum of curves."""
