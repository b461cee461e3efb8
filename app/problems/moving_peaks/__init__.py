"""The moving peaks benchmark."""

from app.problems.moving_peaks.problem import MovingPeaks

__all__ = ["MovingPeaks"]
