"""The site's connection to Claude, and the caps on its use."""
