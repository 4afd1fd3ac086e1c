"""An export as a response, for the page and the API."""

import codecs
import tempfile

from django.conf import settings
from django.http import FileResponse
from django.utils import timezone

from review.services.export.batches import Export
from review.services.export.formats import FORMATS


def download(export: Export, format: str, *, for_excel: bool = False) -> FileResponse:
    """It is written whole before it is sent, so that an error cannot leave a short file that looks complete."""
    file = tempfile.TemporaryFile(dir=settings.RESERVO.home)  # noqa: SIM115 - the response closes it
    if for_excel and format == "csv":
        file.write(codecs.BOM_UTF8)  # Without it, Excel misreads accents.
    FORMATS[format].write(export, file)
    file.seek(0)
    name = f"reservo-{timezone.localtime():%Y-%m-%d-%H%M%S}.{format}"
    return FileResponse(file, as_attachment=True, filename=name, content_type=FORMATS[format].media_type)
