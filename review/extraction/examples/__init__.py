"""Builds a document type from the values that an admin points at in a few examples."""
