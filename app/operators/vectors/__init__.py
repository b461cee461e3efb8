"""The kernels of the continuous optimisers, which move real vectors."""
