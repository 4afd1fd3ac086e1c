"""The checks that judge an engine's answers and a person's edits. `run.check` is the way in."""
