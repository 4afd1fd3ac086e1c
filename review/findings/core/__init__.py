"""Plain Python: reading files of findings, recognising a finding again, and judging a pattern."""
