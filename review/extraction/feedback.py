"""What a retry is told."""

from dataclasses import dataclass

from review.extraction.answers import Reply
from review.extraction.errors import Error, ErrorType

MAX_ERRORS_TOLD = 60
MAX_UNUSABLE_REPLY_SHOWN = 4000


@dataclass(frozen=True)
class Feedback:
    """The last answer and its errors. Earlier attempts are left out."""

    reply: Reply
    errors: tuple[Error, ...]
    # How many replies of this run were cut off. Each earns the next one more room.
    cut_offs: int = 0

    @property
    def text(self) -> str:
        fixable = [error for error in self.errors if error.fixable]
        to_fix = {(error.field, error.row, error.column) for error in fixable}
        others = [error for error in self.errors if (error.field, error.row, error.column) not in to_fix]
        shown = self.reply.text if self.reply.answers else self.reply.text[:MAX_UNUSABLE_REPLY_SHOWN]
        parts = [f"Your last answer was:\n{shown}", f"Checking it found these errors:\n{_listed(fixable)}"]
        if others:
            parts.append(f"A person will settle these, so leave their answers as they are:\n{_listed(others)}")
        if any(error.type is ErrorType.RULE for error in fixable):
            parts.append(
                "Where a sum or another rule fails, the source itself may be wrong. If you read the document "
                "correctly, keep your values. Do not add, change or leave out anything to make the rule hold."
            )
        if self.reply.images:
            parts.append(
                "The checks see only the text. If an image plainly shows another value than the text has, keep the "
                "value that you see. Do not copy a mistake of OCR."
            )
        parts.append(
            'Read the document again and answer every field. If the document does not contain a value, answer "absent".'
        )
        return "\n\n".join(parts)


def _listed(errors: list[Error]) -> str:
    lines = [_told(error) for error in errors[:MAX_ERRORS_TOLD]]
    if len(errors) > MAX_ERRORS_TOLD:
        lines.append(f"- and {len(errors) - MAX_ERRORS_TOLD} more")
    return "\n".join(lines)


def _told(error: Error) -> str:
    place = [f"field {error.field}" if error.field else "whole reply"]
    place += [] if error.row is None else [f"row {error.row + 1}"]
    place += [f"column {error.column}"] if error.column else []
    received = "" if error.received is None else f" Value received: {error.received}"
    return f"- {', '.join(place)}; rule {error.rule or error.code}: {error.render()}{received}"
