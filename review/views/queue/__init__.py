"""The queue, the document list and uploads."""
