"""The engine that asks Claude."""
