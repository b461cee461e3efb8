"""Class scheduling by the rules of the 2007 International Timetabling Competition."""

from app.problems.timetable.problem import Timetable

__all__ = ["Timetable"]
