"""The demo's documents. They and their dates are invented; what the loop makes of them is not."""

from review.samples.loading import load

__all__ = ["load"]
