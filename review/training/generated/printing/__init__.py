"""Lays out text in blocks, and prints the blocks as a PDF."""
