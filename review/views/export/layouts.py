"""The editor of a layout. Every button sends the whole form, so it works without JavaScript and keeps no draft."""

import io
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable
from review.extraction.doctypes import roles
from review.models import ExportLayout
from review.services.export import batches, layouts, spreadsheets
from review.services.export.batches import Export
from review.services.export.files import ExportFile
from review.services.tuning import doctypes
from review.views.export.sources import Sources, sources_of

MAX_COLUMNS = 100
MAX_HEADING_LENGTH = 100
PREVIEWED_DOCUMENTS, PREVIEWED_ROWS = 5, 12
FIRST_COLUMNS = (
    *(roles.ISSUE_DATE, roles.INVOICE_NUMBER, "supplier.code", roles.VENDOR_NAME, roles.VENDOR_TAX_ID),
    *(roles.PAYABLE_TOTAL, "waivers"),
)
Column = dict[str, str]


class LayoutForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = ExportLayout
        fields = ["name", "document_type", "rows_for", "separator", "decimal_mark", "date_form"]
        labels = {
            "name": gettext_lazy("Name"),
            "document_type": gettext_lazy("Document type"),
            "rows_for": gettext_lazy("A row for"),
            "separator": gettext_lazy("Separator"),
            "decimal_mark": gettext_lazy("Numbers"),
            "date_form": gettext_lazy("Dates"),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["document_type"].empty_label = _("All types")  # type: ignore[attr-defined]

    def validate_unique(self) -> None:
        """The service does, since the built-in layout's name is taken too."""


@requires(Ability.ADMINISTER)
def editor(request: UserRequest, layout_id: int | None = None) -> HttpResponse:
    layout = get_object_or_404(ExportLayout, pk=layout_id) if layout_id else _new(request)
    action = request.POST.get("action", "")
    if action == "remove" and layout.pk:
        layouts.remove(layout, request.user)
        return redirect("export")
    form = LayoutForm(request.POST if request.method == "POST" else None, instance=layout)
    form.fields["name"].required = action == "save"
    is_valid = form.is_valid()  # This puts the valid settings on the layout.
    sources = _sources(layout.document_type_id)
    titles = _titles(sources)
    if form.is_bound:
        layout.columns = _rearranged(_posted_columns(request.POST), action, request.POST.get("added", ""), titles)
    if is_valid and action == "save":
        try:
            _check_columns(layout, titles)
            layouts.save(layout, request.user)
            messages.success(request, _("Saved"))
            return redirect(f"{reverse('export')}?{urlencode({'layout': layout.name})}")
        except Problem as problem:
            form.add_error(None, problem.message.render(_))
    context = {"form": form, "layout": layout, "sources": sources, "columns": _shown(layout, titles, sources)}
    status = 400 if action == "save" else 200
    return render(request, "export/layout.html", context | _preview(layout), status=status)


def _sources(type_id: int | None) -> Sources:
    """What the columns can hold, for one document type or for all."""
    live = doctypes.live_versions()
    return sources_of(version.doc_type for version in live if type_id in {None, version.document_type_id})


def _titles(sources: Sources) -> dict[str, str]:
    return {source: title for group in sources.values() for source, title in group.items()}


def _new(request: UserRequest) -> ExportLayout:
    if "taxes" in request.GET:
        layout = layouts.taxes()
        layout.name = ""
        return layout
    titles = _titles(_sources(None))
    return ExportLayout(columns=[{"source": name, "heading": titles[name]} for name in FIRST_COLUMNS if name in titles])


def _posted_columns(posted: QueryDict) -> list[Column]:
    pairs = zip(posted.getlist("source"), posted.getlist("heading"), strict=False)
    return [{"source": storable(source), "heading": storable(heading.strip())} for source, heading in pairs]


def _rearranged(columns: list[Column], action: str, added: str, titles: dict[str, str]) -> list[Column]:
    """After a button such as `up:3`. A column that is chosen to be added is added by any button."""
    verb, _colon, number = action.partition(":")
    position = int(number) if number.isdecimal() and len(number) < 5 else len(columns)
    if position < len(columns) and verb in {"up", "down", "drop"}:
        column = columns.pop(position)
        if verb == "up":
            columns.insert(max(0, position - 1), column)
        elif verb == "down":
            columns.insert(position + 1, column)
    if added in titles:
        columns.append({"source": added, "heading": titles[added]})
    return columns


def _check_columns(layout: ExportLayout, titles: dict[str, str]) -> None:
    if not 0 < len(layout.columns) <= MAX_COLUMNS:
        raise Problem("columns", N_("A layout needs from 1 to %(limit)s columns."), limit=MAX_COLUMNS)
    if any(len(column["heading"]) > MAX_HEADING_LENGTH for column in layout.columns):
        raise Problem("heading", N_("A heading may have %(limit)s characters at most."), limit=MAX_HEADING_LENGTH)
    if any(_fault(column["source"], layout, titles) for column in layout.columns):
        raise Problem("columns", N_("Some columns would stay empty. Remove them, or change the settings."))


def _fault(source: str, layout: ExportLayout, titles: dict[str, str]) -> str:
    table = source.partition(".")[0]
    if source not in titles:
        return _("The document type has no such field.")
    if table == roles.LINES and layout.rows_for != table:
        return _("This needs a row for each line.")
    if table == roles.TAX_LINES and layout.rows_for != table:
        return _("This needs a row for each tax line.")
    return ""


def _shown(layout: ExportLayout, titles: dict[str, str], sources: Sources) -> list[Column]:
    groups = {source: group for group, listed in sources.items() for source in listed}
    shown = []
    for column in layout.columns:
        source = column["source"]
        is_of_a_table = source.partition(".")[0] in layouts.SIGNED
        about = {"title": titles.get(source, source), "group": groups.get(source, "") if is_of_a_table else ""}
        shown.append(column | about | {"fault": _fault(source, layout, titles)})
    return shown


def _preview(layout: ExportLayout) -> dict[str, Any]:
    """With the documents that were approved last."""
    revisions = ExportFile("csv", layout).narrowed(batches.approved())
    latest = list(revisions.order_by("-pk").values_list("pk", flat=True)[:PREVIEWED_DOCUMENTS])
    rows = list(layouts.rows(layout, Export(revisions.filter(pk__in=latest))))[: PREVIEWED_ROWS + 1]
    style, file = layouts.style_of(layout), io.BytesIO()
    spreadsheets.write_rows(rows, style, file)
    headings, *cells = ([style.text(value) for value in row] for row in rows)
    return {
        "headings": headings,
        "cells": cells,
        "text": file.getvalue().decode(),
        "hides_waivers": all(column["source"] != "waivers" for column in layout.columns),
    }
