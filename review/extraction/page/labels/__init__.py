"""A type's labels and cues on a page, and the values that they lead to."""
