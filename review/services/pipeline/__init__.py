"""A document's way from an uploaded file to a checked result."""
