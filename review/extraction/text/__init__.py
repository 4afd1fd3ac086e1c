"""Words, numbers and dates as documents print them, whatever the document's type."""
