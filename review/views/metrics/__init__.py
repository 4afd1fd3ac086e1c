"""The metrics pages, one for each question. `review.metrics` counts what they show."""
