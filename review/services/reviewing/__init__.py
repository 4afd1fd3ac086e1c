"""What reviewers do with a waiting document."""
