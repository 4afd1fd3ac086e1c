"""The pages under /playground/."""
