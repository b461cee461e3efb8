"""The calls of a slow custom fitness function: their stored results, and their distribution over workers."""
