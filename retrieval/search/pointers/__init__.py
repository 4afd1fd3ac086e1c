"""Chunks that only send the reader elsewhere, and where they lead."""
