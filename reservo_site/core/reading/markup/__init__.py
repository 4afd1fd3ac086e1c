"""Documents as headings, paragraphs and tables: DOCX and HTML in, Markdown out."""
