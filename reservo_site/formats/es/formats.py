# Django groups Spanish digits with a space; invoices and bookkeepers use a point.
THOUSAND_SEPARATOR = "."
