"""The gallery: its problems, and a recording of the run behind each card."""
