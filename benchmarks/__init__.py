"""Benchmarks of the speed targets, through the public interfaces. See docs/reference/speed.md."""
