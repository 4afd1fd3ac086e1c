"""One export file: its format, its layout, and whether the originals come with it."""

import codecs
import re
import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from typing import IO

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from reservo_site.core.messages import N_, Problem
from review.models import DocumentFile, ExportLayout, Revision
from review.queries.batches import gone_from
from review.services.export import layouts
from review.services.export.batches import CHUNK, Export
from review.services.export.formats import FORMATS
from review.services.pipeline import files

UNFIT_FOR_A_NAME = re.compile(r'[\\/:*?"<>|]')
MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class ExportFile:
    format: str
    layout: ExportLayout | None = None
    with_originals: bool = False
    # Without a byte order mark, Excel misreads a CSV file's accents.
    for_excel: bool = False

    @classmethod
    def of(cls, format: str | None, layout: str = "", originals: bool = False, for_excel: bool = False) -> "ExportFile":
        """By default a layout is written as CSV, and everything else as JSON Lines. Raises a Problem."""
        if layout and format and format not in layouts.FORMATS:
            raise Problem("layout_format", N_("A layout is written as CSV or XLSX."))
        if layout:
            return cls(format or "csv", layouts.named(layout), originals, for_excel)
        return cls(format or "jsonl", None, originals, for_excel)

    @property
    def media_type(self) -> str:
        return "application/zip" if self.with_originals else FORMATS[self.format].media_type

    def narrowed(self, revisions: QuerySet[Revision]) -> QuerySet[Revision]:
        """To those that the file will hold."""
        return layouts.taken_by(self.layout, revisions) if self.layout else revisions

    def name(self, export: Export) -> str:
        extension = "zip" if self.with_originals else self.format
        return f"{self._stem(export)}.{extension}"

    def _stem(self, export: Export) -> str:
        """A batch that has lost documents since it was made says so."""
        if gone := gone_from(export.number):
            return f"reservo-batch-{export.number}-less-{len(gone)}"
        if export.number and export.given:
            return f"reservo-batch-{export.number}"
        return f"reservo-{timezone.localtime():%Y-%m-%d-%H%M%S}"

    def write(self, export: Export, output: IO[bytes]) -> None:
        if not self.with_originals:
            self._write_values(export, output)
            return
        with tempfile.TemporaryFile(dir=settings.RESERVO.home) as values, zipfile.ZipFile(output, "w") as archive:
            self._write_values(export, values)
            values.seek(0)
            entry = zipfile.ZipInfo(f"{self._stem(export)}.{self.format}", timezone.localtime().timetuple()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as packed:
                shutil.copyfileobj(values, packed)
            _add_originals(export.given, archive)

    def _write_values(self, export: Export, output: IO[bytes]) -> None:
        if self.for_excel and self.format == "csv":
            output.write(codecs.BOM_UTF8)
        if self.layout:
            layouts.write(self.layout, export, self.format, output)
        else:
            FORMATS[self.format].write(export, output)


def _add_originals(revision_ids: list[int], archive: zipfile.ZipFile) -> None:
    """Each under its document's id, as "originals/17-invoice.pdf" and "originals/17-annex-1-terms.pdf"."""
    for start in range(0, len(revision_ids), CHUNK):
        stored = DocumentFile.objects.filter(document__revisions__in=revision_ids[start : start + CHUNK])
        for file in stored.defer("reading").order_by("document", "position"):
            annex = f"annex-{file.position}-" if file.position else ""
            name = UNFIT_FOR_A_NAME.sub("_", file.name)[-MAX_NAME_LENGTH:]
            archive.writestr(f"originals/{file.document_id}-{annex}{name}", files.original(file))
