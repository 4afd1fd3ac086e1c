"""What kind of document a page says it is: an invoice, a quote, a reminder and so on."""
