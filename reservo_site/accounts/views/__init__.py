"""The settings pages, and a user's own password."""
