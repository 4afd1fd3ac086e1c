"""The reading limits that the operator has set."""

from django.conf import settings

from reservo_site.core.reading import Limits


def limits() -> Limits:
    config = settings.RESERVO
    return Limits(
        file_mb=config.max_file_mb,
        pages=config.max_pages,
        megapixels=config.max_megapixels,
        text_characters=config.max_text_characters,
        unpacked_mb=config.max_unpacked_mb,
        unpacked_files=config.max_unpacked_files,
        nesting=config.max_nesting,
        seconds=config.max_reading_seconds,
        memory_mb=config.max_reading_memory_mb,
    )
