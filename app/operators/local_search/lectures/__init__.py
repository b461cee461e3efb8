"""Timetable annealing kernels: incremental counters, single moves and Kempe chains."""
