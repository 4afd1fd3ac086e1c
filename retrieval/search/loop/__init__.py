"""The retrieval loop: search, judge the top hit, and try another query if that can help."""
