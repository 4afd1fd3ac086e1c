"""The figures that answer one question each, beside the pass rates."""
