"""Reads the lines and the amounts of an invoice or a receipt. `search` is the way in."""
