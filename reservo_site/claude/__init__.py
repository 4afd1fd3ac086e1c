"""The site's connection to Claude, the admins' choices, and the caps on its use."""
