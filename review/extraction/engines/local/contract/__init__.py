"""Reads what a document states in running text, and its references to annexes."""

from review.extraction.engines.local.contract.fields import answers_for

__all__ = ["answers_for"]
