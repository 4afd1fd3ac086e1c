"""Words from pictures. The modules here need the `ocr` extra; this one and `again` do not."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from reservo_site.core.messages import N_
from reservo_site.core.reading.model import Unreadable


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime", "cv2")))


@contextmanager
def required() -> Iterator[None]:
    """For importing the modules that need the extra."""
    try:
        yield
    except ImportError as error:
        raise missing() from error


def missing() -> Unreadable:
    message = N_("Scans and photos need OCR, which is not installed. Add it with: %(command)s")
    return Unreadable("no_ocr", message, command='pip install "rapidocr>=3.10,<4" onnxruntime')
