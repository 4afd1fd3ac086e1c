"""Files, folders and corpora, cut into chunks."""
