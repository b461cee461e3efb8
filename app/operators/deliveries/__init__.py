"""Kernels that edit vehicle routes: insertion, string removal and annealing."""
