"""What comes before and after a kernel: the screening of inputs, and the heads."""
