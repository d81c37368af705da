"""The kernels of a sum of trees."""
