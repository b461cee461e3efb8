"""Assignments: a fixed problem, budget and seeds on which students' algorithms are marked."""
