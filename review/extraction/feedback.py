"""What a retry is told."""

from dataclasses import dataclass

from review.extraction.answers import Reply
from review.extraction.errors import Error, ErrorType

MAX_ERRORS_TOLD = 60
MAX_UNUSABLE_REPLY_SHOWN = 4000
ABOUT_RULES = (
    "Where a sum or another rule fails, the source itself may be wrong. If you read the document "
    "correctly, keep your values. Do not add, change or leave out anything to make the rule hold."
)
ABOUT_IMAGES = (
    "The checks see only the text. If an image plainly shows another value than the text has, keep the "
    "value that you see. Do not copy a mistake of OCR."
)
REQUEST = 'Read the document again and answer every field. If the document does not contain a value, answer "absent".'


@dataclass(frozen=True)
class Feedback:
    """The last answer and its errors. Earlier attempts are left out."""

    reply: Reply
    errors: tuple[Error, ...]
    # How many replies of this run were cut off. Each earns the next one more room.
    cut_offs: int = 0

    def refused_values(self, field: str) -> set[str | None]:
        """The values for this field that the checks found ungrounded."""
        about_field = [error for error in self.errors if error.field == field]
        return {error.received for error in about_field if error.type is ErrorType.UNGROUNDED}

    @property
    def text(self) -> str:
        shown = self.reply.text if self.reply.answers else self.reply.text[:MAX_UNUSABLE_REPLY_SHOWN]
        fixable = [error for error in self.errors if error.fixable]
        parts = [f"Your last answer was:\n{shown}", f"Checking it found these errors:\n{_listed(fixable)}"]

        to_fix = set(map(_position, fixable))
        for_a_person = [error for error in self.errors if _position(error) not in to_fix]
        if for_a_person:
            parts.append(f"A person will settle these, so leave their answers as they are:\n{_listed(for_a_person)}")
        if any(error.type is ErrorType.RULE for error in fixable):
            parts.append(ABOUT_RULES)
        if self.reply.images:
            parts.append(ABOUT_IMAGES)
        parts.append(REQUEST)
        return "\n\n".join(parts)


def _position(error: Error) -> tuple[str | None, int | None, str | None]:
    return error.field, error.row, error.column


def _listed(errors: list[Error]) -> str:
    lines = [_told(error) for error in errors[:MAX_ERRORS_TOLD]]
    if len(errors) > MAX_ERRORS_TOLD:
        lines.append(f"- and {len(errors) - MAX_ERRORS_TOLD} more")
    return "\n".join(lines)


def _told(error: Error) -> str:
    where = f"field {error.field}" if error.field else "whole reply"
    if error.row is not None:
        where += f", row {error.row + 1}"
    if error.column:
        where += f", column {error.column}"
    line = f"- {where}; rule {error.rule or error.code}: {error.render()}"
    if error.received is not None:
        line += f" Value received: {error.received}"
    return line
