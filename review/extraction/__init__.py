"""The extraction loop, in plain Python: an engine reads, code checks, and a retry carries the concrete error."""
