"""Reads invoices and receipts: their issuer, number, lines and totals."""
