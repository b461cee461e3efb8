"""Rooms, in which a class follows a presenter on their phones, answers polls and races the GA."""
