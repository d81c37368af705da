"""The kernels of a network."""
