"""Who issued an invoice or a receipt, and to whom: names, addresses, tax IDs and accounts."""
