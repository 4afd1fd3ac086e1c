from django.db import models
from django.utils.translation import gettext_lazy as _

from review.models.doctypes import DocumentType


class RowsFor(models.TextChoices):
    DOCUMENT = "document", _("Each document")
    LINE = "line_items", _("Each line")
    TAX_LINE = "tax_lines", _("Each tax line")


class Separator(models.TextChoices):
    COMMA = ",", _("Comma")
    SEMICOLON = ";", _("Semicolon")
    TAB = "tab", _("Tab")
    BAR = "|", _("Vertical bar")


class DecimalMark(models.TextChoices):
    POINT = ".", "1250.50"
    COMMA = ",", "1250,50"


class DateForm(models.TextChoices):
    ISO = "YYYY-MM-DD", "2026-03-31"
    DAY_FIRST = "DD/MM/YYYY", "31/03/2026"
    DOTS = "DD.MM.YYYY", "31.03.2026"
    DASHES = "DD-MM-YYYY", "31-03-2026"
    MONTH_FIRST = "MM/DD/YYYY", "03/31/2026"
    COMPACT = "YYYYMMDD", "20260331"
    COMPACT_DAY_FIRST = "DDMMYYYY", "31032026"


class ExportLayout(models.Model):
    """The shape of file that an accounting program imports."""

    name = models.CharField(max_length=60, unique=True)
    # Without one, it takes the documents of every type.
    document_type = models.ForeignKey(DocumentType, null=True, blank=True, on_delete=models.CASCADE, related_name="+")
    rows_for = models.CharField(max_length=16, choices=RowsFor, default=RowsFor.DOCUMENT)
    separator = models.CharField(max_length=3, choices=Separator, default=Separator.COMMA)
    decimal_mark = models.CharField(max_length=1, choices=DecimalMark, default=DecimalMark.POINT)
    date_form = models.CharField(max_length=10, choices=DateForm, default=DateForm.ISO)
    # For each column, its source and its heading.
    columns = models.JSONField(default=list)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
