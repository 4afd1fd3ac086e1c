"""The metrics page. `review.metrics` counts what it shows."""
