"""Experiments: many trials of several variants, run in batches and compared."""
