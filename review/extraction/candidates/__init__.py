"""Readers list the values that a field could have, and the scorer ranks them.

The local engine answers with the best of each ranking. The checks consult the same rankings about any engine's answer.
"""
