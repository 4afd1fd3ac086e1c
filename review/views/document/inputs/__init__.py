"""The right side of the screen: an input for each field and cell, with its issues."""
