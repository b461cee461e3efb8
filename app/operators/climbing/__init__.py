"""Single-solution local search, shared by the baseline algorithms and memetic GAs."""
