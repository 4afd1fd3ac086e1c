"""Finds the reasons to trust each value, and to doubt it, whichever engine gave it.

`assessing` looks at the pages, once for each attempt. `earned` needs no pages, and runs again after every edit.
"""
