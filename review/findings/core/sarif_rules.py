"""Finds the rule that a SARIF result refers to, in the tool's driver or in one of its extensions.

A reference names its component by index or by GUID, and the driver if it does neither. Within the component, the rule
is found by index, GUID or id. An id may go on after the rule's own: `CA5350/md5` belongs to the rule `CA5350`.
"""

from collections.abc import Sequence
from typing import TypeVar

from review.findings.core import sarif_log as log

T = TypeVar("T")

NO_RULE = log.Rule()
NO_REFERENCE = log.Reference()


class Rules:
    """A reference to nothing is a LookupError, unless the result gives the rule's id itself."""

    def __init__(self, tool: log.Tool) -> None:
        self._tool = tool
        self._by_key: dict[tuple[int, str], log.Rule] = {}
        self._components = [tool.driver, *(tool.extensions or [])]
        for component in self._components:
            for rule in component.rules or []:
                for key in filter(None, (rule.id, rule.guid.lower())):
                    self._by_key.setdefault((id(component), key), rule)

    def of(self, result: log.Result) -> tuple[log.Component, log.Rule]:
        reference = result.rule or NO_REFERENCE
        component = self._component(reference.tool_component or NO_REFERENCE)
        rule_id = given_rule_id(result)
        index = max(result.rule_index, reference.index)
        is_listed = index < len(component.rules or [])
        if index >= 0 and (is_listed or not rule_id):
            return component, item_at(component.rules, index, "rule")
        for key in (reference.guid.lower(), rule_id, rule_id.rpartition("/")[0]):
            if rule := self._by_key.get((id(component), key)):
                return component, rule
        return component, NO_RULE

    def _component(self, reference: log.Reference) -> log.Component:
        if reference.index >= 0:
            return item_at(self._tool.extensions, reference.index, "tool extension")
        if reference.guid:
            for component in self._components:
                if component.guid.lower() == reference.guid.lower():
                    return component
            raise LookupError(f"The run has no tool component with the GUID {reference.guid!r:.60}")
        # The standard gives a name only for display, but some tools write nothing else.
        for component in self._components:
            if component.name == reference.name:
                return component
        return self._tool.driver


def given_rule_id(result: log.Result) -> str:
    """The id that the result itself gives, which may be empty."""
    return result.rule_id or (result.rule or NO_REFERENCE).id


def item_at(items: Sequence[T] | None, index: int, name: str) -> T:
    if not items or index >= len(items):
        raise LookupError(f"The run has no {name} with the index {index}")
    return items[index]
