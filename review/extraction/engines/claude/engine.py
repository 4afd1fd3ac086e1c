"""The Claude engine. Each attempt is one fresh request with a single turn."""

import base64
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from reservo_site.core.claude import Claude, Usage, text_of
from reservo_site.core.reading import Page, render_page
from reservo_site.core.storable import storable
from review.extraction.answers import Answers, Reply
from review.extraction.doctypes.schema import DocType
from review.extraction.engines.claude.companies import about_us
from review.extraction.engines.claude.prompt import REPLY_SCHEMA, document_text, system_prompt
from review.extraction.feedback import Feedback
from review.extraction.page.analysis import remembered
from review.extraction.page.source import Source

# Thinking counts toward it. Each reply that is cut off doubles it.
FIRST_MAX_TOKENS = 16_000
LARGEST_MAX_TOKENS = 64_000
MAX_IMAGES = 20
MAX_IMAGE_BYTES = 24 * 2**20
CACHED = {"cache_control": {"type": "ephemeral"}}


class ClaudeEngine:
    """`hints` are sentences about this issuer's earlier documents."""

    name = "claude"

    def __init__(
        self, client: Claude, hints: Sequence[str] = (), render: Callable[[bytes, Page], bytes] = render_page
    ) -> None:
        self.client, self.hints, self.render = client, hints, render

    @property
    def model(self) -> str:
        return self.client.model

    def with_hints(self, hints: Sequence[str]) -> "ClaudeEngine":
        return ClaudeEngine(self.client, hints, self.render)

    def read(self, source: Source, doc_type: DocType, feedback: Feedback | None) -> Reply:
        content = [*self._images(source), {"type": "text", "text": document_text(source), **CACHED}]
        if us := about_us(source.knowledge):
            content.append({"type": "text", "text": us})
        if self.hints:
            hints = "\n".join(f"- {hint}" for hint in self.hints)
            content.append({"type": "text", "text": f"Reviewers corrected this issuer's earlier documents:\n{hints}"})
        content.append({"type": "text", "text": feedback.text if feedback else "Answer every field."})
        message = self.client.send(
            max_tokens=min(FIRST_MAX_TOKENS * 2 ** (feedback.cut_offs if feedback else 0), LARGEST_MAX_TOKENS),
            system=[{"type": "text", "text": system_prompt(doc_type), **CACHED}],
            messages=[{"role": "user", "content": content}],
            output_config={"format": {"type": "json_schema", "schema": REPLY_SCHEMA}},
        )
        return _reply(storable(text_of(message)), message.stop_reason, Usage.of(message))

    def _images(self, source: Source) -> Iterator[dict[str, Any]]:
        """Of the pages without reliable text, as many as one request holds."""
        scans = [(file, page) for file, page in source.pages() if page.origin in {"ocr", "unread"}]
        size = 0
        for file, page in scans[:MAX_IMAGES]:
            if not (data := source.readings[file].data):
                continue
            images, key = _images_sent(source), (file, page.number)
            if key not in images:
                images[key] = base64.b64encode(self.render(data, page)).decode()
            if (size := size + len(images[key])) > MAX_IMAGE_BYTES:
                return
            yield {"type": "text", "text": f"Image of {f'annex {file}, ' if file else ''}page {page.number}:"}
            yield {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": images[key]}}


@remembered
def _images_sent(source: Source) -> dict[tuple[int, int], str]:
    """By file and page, so that a retry need not render them again."""
    return {}


def _reply(text: str, stop_reason: str | None, usage: Usage) -> Reply:
    """Valid JSON can still be incomplete, so only a reply that ended by itself is parsed."""
    if stop_reason == "max_tokens":
        return Reply(None, "cut_off", raw=text, usage=usage)
    if stop_reason != "end_turn":
        return Reply(None, "malformed", f"stop reason {stop_reason}", text, usage)
    try:
        return Reply(Answers.model_validate_json(text), usage=usage)
    except ValidationError as error:
        first = error.errors()[0]
        detail = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        return Reply(None, "malformed", storable(detail), text, usage)
