"""Document types: their fields, rules and values, and the files in which they travel."""
