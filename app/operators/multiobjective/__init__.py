"""Kernels of the multi-objective algorithms."""
