"""The limits on the size of a file, and on the time and memory for reading it."""

from dataclasses import dataclass

from reservo_site.core.messages import N_
from reservo_site.core.reading.model import Unreadable

MB = 1024 * 1024


class OverLimit(Unreadable):
    """The file may be sound, but it is past a limit, which the message names."""


@dataclass(frozen=True)
class Limits:
    file_mb: int = 50
    pages: int = 500
    megapixels: int = 110
    text_characters: int = 3_000_000
    unpacked_mb: int = 500
    unpacked_files: int = 5000
    # Archives and mails inside each other.
    nesting: int = 3
    # For a file's parsing, a page's image or an archive's unpacking. OCR gets a multiple for each page.
    seconds: int = 30
    memory_mb: int = 900

    def check_file(self, size: int) -> None:
        if size > self.file_mb * MB:
            raise OverLimit("too_large", N_("The file is larger than the limit of %(limit)s MB."), limit=self.file_mb)

    def check_pages(self, count: int) -> None:
        if count > self.pages:
            raise OverLimit(
                "too_many_pages", N_("The file has more pages than the limit of %(limit)s."), limit=self.pages
            )

    def check_pixels(self, width: int, height: int) -> None:
        if width * height > self.megapixels * 1_000_000:
            raise self.too_many_pixels()

    def check_text(self, characters: int) -> None:
        if characters > self.text_characters:
            message = N_("The file holds more text than the limit of %(limit)s characters.")
            raise OverLimit("too_much_text", message, limit=self.text_characters)

    def check_unpacked(self, size: int, files: int = 0) -> None:
        if size > self.unpacked_mb * MB:
            message = N_("The file unpacks to more than the limit of %(limit)s MB.")
            raise OverLimit("unpacks_too_large", message, limit=self.unpacked_mb)
        if files > self.unpacked_files:
            message = N_("The file holds more files than the limit of %(limit)s.")
            raise OverLimit("too_many_files", message, limit=self.unpacked_files)

    def check_nesting(self, depth: int) -> None:
        if depth > self.nesting:
            message = N_("Archives and mails are nested deeper than the limit of %(limit)s.")
            raise OverLimit("too_deep", message, limit=self.nesting)

    def too_many_pixels(self) -> OverLimit:
        message = N_("The image is larger than the limit of %(limit)s megapixels.")
        return OverLimit("too_many_pixels", message, limit=self.megapixels)

    def too_slow(self) -> OverLimit:
        message = N_("Reading the file took longer than the limit of %(limit)s s.")
        return OverLimit("too_slow", message, limit=self.seconds)

    def too_much_memory(self) -> OverLimit:
        message = N_("Reading the file needs more memory than the limit of %(limit)s MB.")
        return OverLimit("too_much_memory", message, limit=self.memory_mb)


DEFAULT_LIMITS = Limits()
