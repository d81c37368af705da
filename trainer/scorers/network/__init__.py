"""A network: dense layers with a ReLU between each two, which the inputs feed."""
