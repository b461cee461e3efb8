"""Kernels for tours, shared by their crossovers, local searches and algorithms."""
