"""The pages under /doctypes/."""
