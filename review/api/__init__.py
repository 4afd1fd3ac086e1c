"""The documents' side of `/api/v1/`."""
