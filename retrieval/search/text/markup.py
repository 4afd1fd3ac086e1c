"""The parts of Markdown that a reader does not see."""

import re

# A target may hold one level of brackets, as in `terms(2024).pdf`.
LINK = re.compile(
    r"(!?)\[((?:[^\[\]]|\[[^\[\]]*\]){0,500})\]\(\s*(<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))*)[^()\n]{0,200}\)"
)
HIDDEN = re.compile(r"<!--(?:(?!<!--).){0,5000}?-->|\{%(?:(?!\{%).){0,500}?%\}", re.DOTALL)
TAG = re.compile(
    r"</?(?:a|b|br|div|em|i|img|li|ol|p|span|strong|sub|sup|table|tbody|td|th|thead|tr|ul)\b(?:\s[^<>]*)?/?>"
)
ANCHOR_OR_EMPHASIS = re.compile(r"\{\s*#[^{}]*\}|[*`]|(?<!\w)_+|_+(?!\w)")
ESCAPED = re.compile(r"\\([^\w\s])")


def visible(text: str) -> str:
    """Without comments, template tags, HTML tags and the targets of links."""
    if "<" in text or "{%" in text:
        text = TAG.sub(" ", HIDDEN.sub(" ", text))
    return LINK.sub(r"\2", text) if "](" in text else text


def plain(heading: str) -> str:
    """A heading as it is read: also without emphasis and an explicit `{#anchor}`."""
    text = ANCHOR_OR_EMPHASIS.sub("", visible(heading))
    return " ".join(ESCAPED.sub(r"\1", text).split())
