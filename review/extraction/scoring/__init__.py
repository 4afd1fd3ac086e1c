"""The one scorer that ranks every reader's candidates. `review.training` fits its weights."""
