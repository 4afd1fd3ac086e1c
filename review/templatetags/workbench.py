"""The review screen's template tags."""

import hashlib
import re
from collections.abc import Mapping

from django import template
from django.template.base import FilterExpression, Node, NodeList, Parser, Token
from django.template.context import Context
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language

register = template.Library()
OPENING_TAG = re.compile(r"<\w+")

ICONS = {
    "plus": "M3 8h10M8 3v10",
    "minus": "M3 8h10",
    "turn": "M13 8.5a5 5 0 1 1-1.6-4.2L13 5.8M13 2.5v3.3H9.7",
    "undo": "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
    "down": "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
    "passed": "m3.5 8.5 3 3 6-7",
    "skipped": "M4 8h8",
    "warning": "M8 3.5V9M8 12v.1",
}
CROSS = "m4 4 8 8M12 4l-8 8"


@register.simple_tag
def icon(name: str) -> SafeString:
    svg = '<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>'
    return format_html(svg, ICONS.get(name, CROSS))


@register.filter
def typed_reason(reasons: Mapping[str, str] | None, key: str) -> str:
    """What a person had typed for a waiver that was not given."""
    return reasons.get(key, "") if reasons else ""


@register.tag
def part(parser: Parser, token: Token) -> Node:
    """Leaves an element out of the response if the page already shows it.

    The tag wraps one element that has an id, and marks it with a digest of its HTML. The page sends its parts' digests
    with each request, and the view puts them in the context as `shown_parts`. For those, a placeholder is sent. With an
    argument, as in `{% part group.version %}`, the digest is of that, and an unchanged part is not even rendered.
    """
    _, *arguments = token.split_contents()
    content = parser.parse(("endpart",))
    parser.delete_first_token()
    return _Part(content, parser.compile_filter(arguments[0]) if arguments else None)


class _Part(Node):
    def __init__(self, nodelist: NodeList, version: FilterExpression | None) -> None:
        self.nodelist, self.version = nodelist, version

    def render(self, context: Context) -> str:
        if self.version:
            html, version = None, self.version.resolve(context)
        else:
            html = version = self.nodelist.render(context)
        digest = hashlib.blake2b(f"{get_language()} {version}".encode(), digest_size=6).hexdigest()
        if digest in (context.get("shown_parts") or ()):
            return f'<template data-same="{digest}"></template>'
        if html is None:
            html = self.nodelist.render(context)
        return OPENING_TAG.sub(rf'\g<0> data-part="{digest}"', html.strip(), count=1)
