"""Times every preset, algorithm, route, page and Python call at two sizes. See `__main__` for the command."""
