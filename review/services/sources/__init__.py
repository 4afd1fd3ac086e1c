"""Documents that arrive by themselves, from a mailbox or a watched folder."""
