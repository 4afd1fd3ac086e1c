"""Stand-ins for parsers that misbehave. A child process imports them by name."""

import os
import re
from pathlib import Path


def process_id():
    yield os.getpid()


def variable(name):
    yield os.environ.get(name, "")


def hang(pid_file=None):
    """In C, where no other thread of the process gets a turn."""
    if pid_file:
        Path(pid_file).write_text(str(os.getpid()))
    yield re.fullmatch("(a+)+b", "a" * 99)


def hoard():
    yield len([bytearray(1_000_000) for _ in range(400)])


def crash():
    yield "half an answer"
    os.abort()


def fail():
    print("The document's own words", flush=True)
    yield {}["The document's own words"]
