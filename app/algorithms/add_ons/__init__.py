"""Optional extensions of the genetic algorithm."""
