"""Files that hold other files: archives, mails, signed files and PDF portfolios."""
