"""Carries answers and results between a type's own field names and the names of their roles.

Readers, checks and holds know an issuer's name as `vendor_name`. If an admin's field `carrier` has that role, they work
on `doc_type.in_roles`: what they are given is renamed with `into_roles`, and what they return with `out_of_roles`.
Everything that is stored, shown or exported keeps the name `carrier`.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from review.extraction.answers import Answers, Reply
from review.extraction.doctypes.schema import DocType
from review.extraction.errors import Error
from review.extraction.feedback import Feedback
from review.extraction.results import Entry, Result, RuleOutcome

V = TypeVar("V")
# In a failed rule's "amount = 5.00, limit = 4.00".
OPERAND = re.compile(r"(?:^|(?<=, ))\w+(?= = )")


@dataclass(frozen=True)
class Renaming:
    names: Mapping[str, str]

    def name(self, name: str) -> str:
        return self.names.get(name, name)

    def keys(self, by_field: Mapping[str, V]) -> dict[str, V]:
        return {self.name(name): value for name, value in by_field.items()}

    def answers(self, answers: Answers) -> Answers:
        """No table has a role, so the rows stay as they are."""
        renamed = (answer.model_copy(update={"field": self.name(answer.field)}) for answer in answers.answers)
        return answers.model_copy(update={"answers": tuple(renamed)})

    def reply(self, reply: Reply) -> Reply:
        return replace(reply, answers=self.answers(reply.answers)) if reply.answers else reply

    def feedback(self, feedback: Feedback | None) -> Feedback | None:
        return feedback and replace(feedback, reply=self.reply(feedback.reply), errors=self.errors(feedback.errors))

    def errors(self, errors: Iterable[Error]) -> tuple[Error, ...]:
        return tuple(map(self._error, errors))

    def entries(self, entries: Mapping[str, Entry]) -> dict[str, Entry]:
        renamed = {}
        for name, entry in entries.items():
            renamed[self.name(name)] = entry.model_copy(update={"errors": self.errors(entry.errors)})
        return renamed

    def result(self, result: Result) -> Result:
        if not self.names:
            return result
        renamed = {
            "entries": self.entries(result.entries),
            "standing": self.errors(result.standing),
            "rules": tuple(map(self._outcome, result.rules)),
            "errors": self.errors(result.errors),
            "warnings": self.errors(result.warnings),
            "grounds": self.keys(result.grounds),
        }
        return result.model_copy(update=renamed)

    def _error(self, error: Error) -> Error:
        params = error.params
        if error.code == "rule":
            params = params | {"values": OPERAND.sub(lambda found: self.name(found[0]), params["values"])}
        return error.model_copy(update={"field": error.field and self.name(error.field), "params": params})

    def _outcome(self, outcome: RuleOutcome) -> RuleOutcome:
        operands = tuple(map(self.name, outcome.operands))
        return outcome.model_copy(update={"field": self.name(outcome.field), "operands": operands})


def into_roles(doc_type: DocType) -> Renaming:
    return Renaming(doc_type.roles_by_name)


def out_of_roles(doc_type: DocType) -> Renaming:
    return Renaming({role: name for name, role in doc_type.roles_by_name.items()})
