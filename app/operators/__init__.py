"""The genetic operators. Each samples a plan with `rng`, then applies it deterministically.

The most frequently called kernels write to output arrays: for a small population, returning a new array costs more
than the computation.
"""
