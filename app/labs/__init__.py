"""Computations for the labs and the by-hand page, which need no run."""
