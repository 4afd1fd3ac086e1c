"""How approved documents leave: files and webhooks."""
