"""The operators of the messy GA, which work on chromosomes of (position, value) genes."""
