"""The Claude engine. Each attempt is one fresh request with a single turn."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from reservo_site.core.claude import Claude, Usage, text_of
from reservo_site.core.reading import Page, render_page
from reservo_site.core.storable import storable
from review.extraction.answers import Answers, Reply
from review.extraction.doctypes.schema import DocType
from review.extraction.engines.claude.companies import about_us
from review.extraction.engines.claude.prompt import REPLY_SCHEMA, document_text, page_name, system_prompt
from review.extraction.engines.images import page_has_pictures
from review.extraction.feedback import Feedback
from review.extraction.page.analysis import remembered
from review.extraction.page.source import Source

# Thinking counts toward it. Each reply that is cut off doubles it.
FIRST_MAX_TOKENS = 16_000
LARGEST_MAX_TOKENS = 64_000
MAX_IMAGES = 20
MAX_IMAGE_BYTES = 24 * 2**20
CACHED = {"cache_control": {"type": "ephemeral"}}
# A gateway may ignore the schema, and a model then tends to put its JSON in a Markdown block.
FENCED = re.compile(r"^[ \t]*```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE | re.MULTILINE)

# A file's place among the document's files, and a page's number.
PageKey = tuple[int, int]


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
        images = self._images(source)
        content = [*_image_blocks(images), {"type": "text", "text": document_text(source), **CACHED}]
        if us := about_us(source.knowledge):
            content.append({"type": "text", "text": us})
        if self.hints:
            hints = "\n".join(f"- {hint}" for hint in self.hints)
            content.append({"type": "text", "text": f"Reviewers corrected this issuer's earlier documents:\n{hints}"})
        content.append({"type": "text", "text": feedback.text if feedback else "Answer every field."})
        cut_offs = feedback.cut_offs if feedback else 0
        message = self.client.send(
            max_tokens=min(FIRST_MAX_TOKENS * 2**cut_offs, LARGEST_MAX_TOKENS),
            system=[{"type": "text", "text": system_prompt(doc_type), **CACHED}],
            messages=[{"role": "user", "content": content}],
            output_config={"format": {"type": "json_schema", "schema": REPLY_SCHEMA}},
        )
        reply = _reply(storable(text_of(message)), message.stop_reason, Usage.of(message))
        return replace(reply, images=frozenset(images))

    def _images(self, source: Source) -> dict[PageKey, str]:
        """The images of the pages to show, in Base64, and as many as one request holds."""
        drawn = _images_sent(source)
        images, size = {}, 0
        for file, page in pages_to_show(source):
            if not (data := source.readings[file].data):
                continue
            key = (file, page.number)
            if key not in drawn:
                drawn[key] = base64.b64encode(self.render(data, page)).decode()
            size += len(drawn[key])
            if size > MAX_IMAGE_BYTES:
                break
            images[key] = drawn[key]
        return images


def pages_to_show(source: Source) -> list[tuple[int, Page]]:
    """The pages without reliable text. Also the first and the last, if a picture there may hold the issuer's name."""
    own = [page.number for file, page in source.pages() if file == 0 and page.has_image]
    ends = {(0, own[0]), (0, own[-1])} if own else set()
    shown = []
    for file, page in source.pages():
        may_hold_a_logo = (file, page.number) in ends and page_has_pictures(page)
        if page.origin in {"ocr", "unread"} or may_hold_a_logo:
            shown.append((file, page))
    return shown[:MAX_IMAGES]


def _image_blocks(images: Mapping[PageKey, str]) -> Iterator[dict[str, Any]]:
    for (file, number), data in images.items():
        yield {"type": "text", "text": f"Image of {page_name(file, number)}:"}
        yield {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": data}}


@remembered
def _images_sent(source: Source) -> dict[PageKey, str]:
    """By file and page, so that a retry need not render them again."""
    return {}


def _reply(text: str, stop_reason: str | None, usage: Usage) -> Reply:
    """Valid JSON can still be incomplete, so only a reply that ended by itself is parsed."""
    if stop_reason == "max_tokens":
        return Reply(None, "cut_off", raw=text, usage=usage)
    if stop_reason != "end_turn":
        return Reply(None, "malformed", f"stop reason {stop_reason}", text, usage)
    fenced = FENCED.search(text)
    try:
        return Reply(Answers.model_validate_json(fenced[1] if fenced else text), usage=usage)
    except ValidationError as error:
        first = error.errors()[0]
        path = ".".join(map(str, first["loc"]))
        detail = f"{path}: {first['msg']}" if path else first["msg"]
        return Reply(None, "malformed", storable(detail), text, usage)
