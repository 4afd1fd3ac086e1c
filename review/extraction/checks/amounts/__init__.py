"""The checks on amounts: sums, taxes, what is left to pay, and the reasons to trust or doubt each."""
