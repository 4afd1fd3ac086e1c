"""A figure as a page shows it, with its table."""

import html
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.utils.html import conditional_escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from plotly import graph_objects as go

from reservo_site.core.rates import Rate
from reservo_site.templatetags.site import percent, with_count


@dataclass(frozen=True)
class Chart:
    """A figure, and the same numbers as a table. A cell is text, a number or a Rate."""

    id: str
    title: str
    figure: go.Figure | dict[str, Any]
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    links: Sequence[str] = field(default=())  # where each row leads, if anywhere

    @property
    def spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = self.figure if isinstance(self.figure, dict) else json.loads(self.figure.to_json())
        return spec

    @property
    def spec_json(self) -> SafeString:
        """Only "<" can end a script element or open a comment in it. `json_script` is slow on thousands of links."""
        return mark_safe(json.dumps(self.spec, separators=(",", ":")).replace("<", "\\u003C"))

    @property
    def table_body(self) -> SafeString:
        """Written here because a template takes longer for a year of days than the rest of its page."""
        of = html.escape(_("%(count)s of %(total)s"))

        @cache
        def shown(cell: object) -> str:
            if isinstance(cell, Rate) and cell.total:
                counts = of % {"count": cell.count, "total": cell.total}
                return f'<td class="number">{percent(cell.value)} <span class="muted">({counts})</span></td>'
            return f'<td class="number">{conditional_escape(str(with_count(cell)))}</td>'

        lines = []
        links = self.links or [""] * len(self.rows)
        for link, (name, *cells) in zip(links, self.rows, strict=True):
            heading = html.escape(str(name))
            if link:
                heading = f'<a href="{html.escape(link)}">{heading}</a>'
            lines.append(f'<tr><th scope="row">{heading}</th>{"".join(map(shown, cells))}</tr>')
        return mark_safe("\n".join(lines))
