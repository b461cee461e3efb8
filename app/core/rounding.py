"""Rounding of values that are ranked between people."""

_SIGNIFICANT_DIGITS = 12


def round_for_ranking(value: float) -> float:
    """Return `value` without its last bits, in which the same tour differs when summed from another city."""
    return float(f"{value:.{_SIGNIFICANT_DIGITS}g}")
