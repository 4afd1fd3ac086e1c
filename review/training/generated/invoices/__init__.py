"""Invoices, credit notes and hotel bills. `plan` decides what one says, and `pages` puts its parts together."""
