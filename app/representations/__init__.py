"""Genome types that carry problem structure: tours, trees, move sequences, networks and timetables."""
