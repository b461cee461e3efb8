"""Runs as background jobs: lifecycle, scheduling, storage and streaming."""
