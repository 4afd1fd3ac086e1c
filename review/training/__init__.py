"""Fits the scorer's weights: `python -m review.training`. The product runs without this package."""
