"""The engine's core types: genomes, populations, random number generators, problems and stop criteria."""
