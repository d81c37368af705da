"""The kernels of the published OWOD."""
