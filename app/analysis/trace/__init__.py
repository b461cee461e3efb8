"""The trace of one generation: its stages, plans, parents and gene sources."""
