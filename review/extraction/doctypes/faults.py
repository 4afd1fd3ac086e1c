"""Says in plain words what is wrong with a type's definition, and where."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from reservo_site.core.messages import N_, Message

MAX_SHOWN = 60
A_LIST = N_("This must be a list, in square brackets.")
AN_OBJECT = N_("This must be an object, in curly brackets.")
A_WHOLE_NUMBER = N_("This must be a whole number, without quotes.")
TRUE_OR_FALSE = N_("This must be true or false.")
# By pydantic's name for the fault.
TEMPLATES = {
    "missing": N_("This is missing."),
    "extra_forbidden": N_("A type has no such key."),
    "string_type": N_("This must be text, in quotes."),
    "string_too_short": N_("This cannot be empty."),
    "string_too_long": N_("This may have %(max_length)s characters at most."),
    "too_long": N_("This may have %(max_length)s items at most."),
    "greater_than_equal": N_("This must be %(ge)s or more."),
    "less_than_equal": N_("This must be %(le)s or less."),
    "int_type": A_WHOLE_NUMBER,
    "bool_type": TRUE_OR_FALSE,
    "bool_parsing": TRUE_OR_FALSE,
    "tuple_type": A_LIST,
    "model_type": AN_OBJECT,
}


class Refusal(ValueError):
    """For validators: pydantic passes a ValueError on, and this one can be translated."""

    def __init__(self, template: str, /, *, place: str = "", **params: object) -> None:
        self.message, self.place = Message(template, params), place
        super().__init__(str(self.message))


def described(error: ValidationError, data: object) -> Message:
    """The first fault. Those that follow are mostly its consequences, such as a list that now lacks an item."""
    fault = error.errors()[0]
    refusal = fault.get("ctx", {}).get("error")
    steps = _steps(data, fault["loc"])
    if isinstance(refusal, Refusal):
        what = refusal.message
        if refusal.place:
            steps.append(refusal.place)
    else:
        what = _in_plain_words(fault)
    if not steps:
        return what
    return Message(N_("%(place)s: %(fault)s"), {"place": ".".join(steps), "fault": what})


def _in_plain_words(fault: Mapping[str, Any]) -> Message:
    context, given = fault.get("ctx", {}), str(fault["input"])[:MAX_SHOWN]
    if fault["type"] in TEMPLATES:
        return Message(TEMPLATES[fault["type"]], context)
    if fault["type"] not in {"enum", "literal_error"}:
        return Message(N_("“%(given)s” cannot stand here."), {"given": given})
    choices = re.findall(r"'([^']*)'", context["expected"])
    if close := get_close_matches(given.lower(), choices, n=1):
        return Message(N_("There is no “%(given)s”. Did you mean “%(close)s”?"), {"given": given, "close": close[0]})
    template = N_("There is no “%(given)s”. Use one of these: %(choices)s.")
    return Message(template, {"given": given, "choices": ", ".join(choices)})


def _steps(data: Any, path: tuple[Any, ...]) -> list[str]:
    """Pydantic's path to a fault, with an item's name in place of its index: `fields.total.kind`."""
    steps = []
    for step in path:
        data = _child(data, step)
        is_an_item = isinstance(step, int) and isinstance(data, dict)
        shown = data.get("name", step) if is_an_item else step
        steps.append(str(shown)[:MAX_SHOWN])
    return steps


def _child(data: Any, step: Any) -> Any:
    if isinstance(data, list):
        return data[step]
    if isinstance(data, dict):
        return data.get(step)
    return None
