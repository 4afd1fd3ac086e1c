"""Findings from a SARIF 2.1.0 log."""

import hashlib
import re
from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import unquote

from pydantic import ValidationError

from reservo_site.core.messages import N_, Message
from review.findings.core import sarif_log as log
from review.findings.core.reported import (
    ABSOLUTE,
    NAME_LENGTH,
    Batch,
    Malformed,
    Origin,
    Reported,
    relative,
    repository_name,
    storable,
)

T = TypeVar("T")

FILE_SCHEME = re.compile(r"^file:(?://localhost|//(?=/|[A-Za-z]:))?(?:/(?=[A-Za-z]:))?", re.I)
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}")
NO_PLACE = log.PhysicalLocation()
NO_REGION = log.Region()
NO_RULE = log.Rule()


def read_sarif(value: object, origin: Origin) -> Batch:
    try:
        runs = log.Log.model_validate(value).runs or []
    except ValidationError as error:
        raise Malformed.invalid(error) from None
    batch, skipped = Batch(), 0
    for number, run in enumerate(runs):
        reader = RunReader(run, origin)
        for index, raw in enumerate(run.results or []):
            try:
                result = log.Result.model_validate(raw)
                if result.kind in {"pass", "notApplicable"} or result.baseline_state == "absent":
                    skipped += 1
                else:
                    batch.findings.append(reader.read(result))
            except ValidationError as error:
                raise Malformed.invalid(error, f"runs[{number}].results[{index}]") from None
            except LookupError as error:
                raise Malformed(f"runs[{number}].results[{index}]", error.args[0]) from None
    if skipped:
        note = N_("Results that passed, did not apply or are no longer present were left out: %(count)s.")
        batch.notes.append(Message(note, {"count": skipped}))
    return batch


class RunReader:
    """Results point into their run for rules, messages and paths. A pointer to nothing is a LookupError."""

    def __init__(self, run: log.Run, origin: Origin) -> None:
        self.run = run
        self.bases = run.original_uri_base_ids or {}
        self.rules = {rule.id: rule for rule in run.tool.driver.rules or []}
        checkouts, invocations = run.version_control_provenance or [], run.invocations or []
        self.repository = repository_name(origin.repository or (checkouts[0].repository_uri if checkouts else ""))
        self.date = next(filter(None, (each.end_time_utc or each.start_time_utc for each in invocations)), None)
        self.roots = [
            _local(origin.root),
            *self._folders([checkout.mapped_to for checkout in checkouts]),
            *self._folders([*self.bases.values(), *(invocation.working_directory for invocation in invocations)]),
        ]

    def read(self, result: log.Result) -> Reported:
        component, rule = self._rule(result)
        rule_id = result.rule_id or (result.rule and result.rule.id) or rule.id
        named = result.properties and result.properties.detected_pattern
        place = (result.locations[0].physical_location if result.locations else None) or NO_PLACE
        region = place.region or NO_REGION
        snippet = region.snippet or (place.context_region or NO_REGION).snippet
        upheld = [each for each in result.suppressions or [] if (each.status or each.state) in {None, "accepted"}]
        return Reported(
            repository=self.repository,
            path=self._path(place.artifact_location or result.analysis_target),
            line=region.start_line or None,
            column=region.start_column,
            category=_category(result.properties) or _category(rule.properties) or rule_id,
            pattern=named or rule_id,
            message=_message(result.message, rule, component),
            snippet=snippet.text if snippet else "",
            status="dismissed" if upheld else "open",
            reason=next(filter(None, ((each.justification or "").strip() for each in upheld)), ""),
            date=(result.provenance and result.provenance.first_detection_time_utc) or self.date,
            tool=self.run.tool.driver.name,
            fingerprint=_fingerprint(result),
            fixed_wording=not named,
        )

    def _rule(self, result: log.Result) -> tuple[log.Component, log.Rule]:
        component, reference = self.run.tool.driver, result.rule
        if reference and reference.tool_component and reference.tool_component.index >= 0:
            component = _at(self.run.tool.extensions, reference.tool_component.index, "tool extension")
        index = max(result.rule_index, reference.index if reference else -1)
        rule_id = result.rule_id or (reference.id if reference else "")
        if index >= 0 and (not rule_id or index < len(component.rules or [])):
            return component, _at(component.rules, index, "rule")
        return component, self.rules.get(rule_id, NO_RULE)

    def _path(self, location: log.ArtifactLocation | None) -> str:
        if location and location.uri is None and location.index >= 0:
            location = _at(self.run.artifacts, location.index, "artifact").location
        return relative(self._resolved(location), self.roots) if location and location.uri else ""

    def _resolved(self, location: log.ArtifactLocation) -> str:
        path, seen = _local(location.uri or ""), set()
        while (name := location.uri_base_id) in self.bases and name not in seen and not ABSOLUTE.match(path):
            seen.add(name)
            location = self.bases[name]
            if location.uri:
                path = f"{_local(location.uri).rstrip('/')}/{path}"
        return path

    def _folders(self, locations: Sequence[log.ArtifactLocation | None]) -> list[str]:
        """Outermost first, so that a base for `tests/` does not take that name off the paths."""
        folders = (self._resolved(location) for location in locations if location)
        return sorted((folder for folder in folders if ABSOLUTE.match(folder) or "://" in folder), key=len)


def _at(items: Sequence[T] | None, index: int, name: str) -> T:
    if index >= len(items or []) or not items:
        raise LookupError(f"The run has no {name} with the index {index}")
    return items[index]


def _local(uri: str) -> str:
    return storable(FILE_SCHEME.sub("", unquote(uri))).replace("\\", "/")


def _category(properties: log.Properties | None) -> str:
    category = properties.category if properties else None
    return " ".join(storable(category).split())[:NAME_LENGTH] if isinstance(category, str) else ""


def _message(wording: log.Wording, rule: log.Rule, component: log.Component) -> str:
    text = wording.text or wording.markdown
    if not text:
        stored = (rule.message_strings or {}).get(wording.id) or (component.global_message_strings or {}).get(
            wording.id
        )
        if stored is None and not wording.id and "text" not in wording.model_fields_set:
            raise LookupError("The message has neither a text nor an id")
        text = stored.text if stored else " ".join([storable(wording.id), *(wording.arguments or [])])
    if not (arguments := wording.arguments):
        return text.strip()

    def filled(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return arguments[int(match[1])] if int(match[1]) < len(arguments) else match[0]

    return PLACEHOLDER.sub(filled, text).strip()


def _fingerprint(result: log.Result) -> str:
    marks = result.correlation_guid or sorted((result.fingerprints or result.partial_fingerprints or {}).items())
    return hashlib.sha256(ascii(marks).encode()).hexdigest()[:32] if marks else ""
