"""Recomputation of a run's past generations."""
