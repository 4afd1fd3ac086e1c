"""The export page, and the editor of layouts."""
