"""Messages that the plain-Python cores write in English and the pages show in the reader's language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


def N_(template: str) -> str:
    """Mark a template for the translation catalogue without translating it."""
    return template


@dataclass(frozen=True)
class Message:
    """`Message(N_("Page %(page)s is empty."), {"page": 2})`. In a template: `{{ message|translated }}`."""

    template: str
    params: Mapping[str, object] = field(default_factory=dict)

    def render(self, translate: Callable[[str], str] = str) -> str:
        """A parameter that is itself a message is translated too."""
        params = {key: it.render(translate) if isinstance(it, Message) else it for key, it in self.params.items()}
        return translate(self.template) % params

    def __str__(self) -> str:
        return self.render()

    def to_json(self) -> dict[str, Any]:
        """Whole numbers stay numbers, since a template may format them as such."""
        params = {name: value if isinstance(value, int) else str(value) for name, value in self.params.items()}
        return {"template": self.template, "params": params}


class Problem(Exception):
    """Something that a person can act on. `code` is stable, so problems can be counted."""

    def __init__(self, code: str, template: str, /, **params: object) -> None:
        self.code = code
        self.message = Message(template, params)
        super().__init__(str(self.message))

    def __reduce__(self) -> tuple[object, ...]:
        """Problems travel between processes. A subclass may take other arguments, so its constructor is not used."""
        return _bare_problem, (type(self), *self.args), self.__dict__


def _bare_problem(kind: type[Problem], *arguments: object) -> Problem:
    return kind.__new__(kind, *arguments)
