"""Measures the loop on documents whose values are known."""
