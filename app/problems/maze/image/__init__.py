"""Mazes as images: `pixels` finds walls and marks, `grid` fits cells to them, and `reader` joins the two."""
