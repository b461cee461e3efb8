"""Limits and labels that the problem and its file readers share."""

MAX_CUSTOMERS = 3000  # The distance table then takes 72 MB.
MAX_MATRIX_STOPS = 2000
# These three keep the scaled sums of `DeliveryInstance` within 64 bits at a scale of at least 10.
MAX_MAGNITUDE = 1e9  # Of a coordinate, distance, demand or service time.
MAX_TIME = 1e10
MAX_SPEED = 1e4

ROUNDING_LABELS = {"none": "Unrounded", "nearest": "Rounded to integers", "one_decimal": "Truncated to 0.1"}
