"""What the runs and the reviewers' work say about each document type and field."""

from review.metrics.drill import documents_for

__all__ = ["documents_for"]
