"""An export as a response, for the page and the API."""

import tempfile

from django.conf import settings
from django.http import FileResponse

from review.models import ExportBatch
from review.services.export import batches
from review.services.export.batches import Export
from review.services.export.files import ExportFile


def download(export: Export, wanted: ExportFile) -> FileResponse:
    """It is written whole before it is sent, so that an error cannot leave a short file that looks complete."""
    file = tempfile.TemporaryFile(dir=settings.RESERVO.home)  # noqa: SIM115 - the response closes it
    try:
        wanted.write(export, file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=wanted.name(export), content_type=wanted.media_type)


def download_batch(batch: ExportBatch, wanted: ExportFile) -> FileResponse:
    return download(Export(wanted.narrowed(batches.of_batch(batch)), batch.pk), wanted)
