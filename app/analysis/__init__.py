"""Analysis of a run's generations: statistics, diversity, traces and frame data."""
