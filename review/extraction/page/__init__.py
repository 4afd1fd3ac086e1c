"""What a document's pages show: their text, labels, tables and printed values."""
