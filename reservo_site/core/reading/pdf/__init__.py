"""Reads a PDF's pages: their text, pictures and tick boxes."""
