"""Finds the documents in a file that holds several, such as a scanner's stack of invoices."""
