"""Candidates for what a document states in running text: a contract's parties, dates, term and law."""
