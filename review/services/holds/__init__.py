"""Reasons not to pay a document that was read rightly."""
