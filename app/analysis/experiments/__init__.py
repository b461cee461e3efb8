"""Statistical analysis of an experiment's trials."""
