"""What admins do with document types: drafts, replays, suggestions and publishing."""
