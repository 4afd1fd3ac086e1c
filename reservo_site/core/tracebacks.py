"""Describes an exception without its message, which may quote a document."""

import traceback


def without_message(error: BaseException) -> str:
    """The usual traceback, ending in the name of the exception's class."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__}"
