"""Embeddings: the model, and the vectors of a collection's passages."""
