"""Numba compilation. This is the only package that uses Numba's internals."""
