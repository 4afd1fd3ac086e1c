"""Findings from a SARIF 2.1.0 log."""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import unquote

from pydantic import ValidationError

from reservo_site.core.messages import N_, Message
from reservo_site.core.storable import storable_output
from review.findings.core import sarif_log as log
from review.findings.core.reported import (
    ABSOLUTE,
    NAME_LENGTH,
    Batch,
    Malformed,
    Origin,
    Reported,
    Status,
    relative,
    repository_name,
)
from review.findings.core.sarif_rules import Rules, given_rule_id, item_at

FILE_SCHEME = re.compile(r"^file:(?://localhost|//(?=/|[A-Za-z]:))?(?:/(?=[A-Za-z]:))?", re.I)
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}")
NO_PLACE = log.PhysicalLocation()
NO_REGION = log.Region()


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
                if _is_finding(result):
                    batch.findings.append(reader.read(result))
                else:
                    skipped += 1
            except ValidationError as error:
                raise Malformed.invalid(error, f"runs[{number}].results[{index}]") from None
            except LookupError as error:
                raise Malformed(f"runs[{number}].results[{index}]", error.args[0]) from None
    if skipped:
        note = N_("Results that passed, did not apply or are no longer present were left out: %(count)s.")
        batch.notes.append(Message(note, {"count": skipped}))
    return batch


def _is_finding(result: log.Result) -> bool:
    return result.kind not in {"pass", "notApplicable"} and result.baseline_state != "absent"


class RunReader:
    """Reads a run's results, which refer to its rules, messages and paths. A broken reference is a LookupError."""

    def __init__(self, run: log.Run, origin: Origin) -> None:
        self.run = run
        self.bases = run.original_uri_base_ids or {}
        self.rules = Rules(run.tool)
        checkouts = run.version_control_provenance or []
        invocations = run.invocations or []
        self.own_repository = repository_name(checkouts[0].repository_uri) if checkouts else ""
        self.repository = repository_name(origin.repository) or self.own_repository
        self.date = _time_of(invocations)
        self.own_roots = [
            *self._folders([checkout.mapped_to for checkout in checkouts]),
            *self._folders([*self.bases.values(), *(invocation.working_directory for invocation in invocations)]),
        ]
        self.roots = [_local(origin.root), *self.own_roots]

    def read(self, result: log.Result) -> Reported:
        component, rule = self.rules.of(result)
        rule_id = given_rule_id(result) or rule.id
        named_pattern = result.properties.detected_pattern if result.properties else None
        place = _place(result)
        path = self._path(place.artifact_location or result.analysis_target)
        region = place.region or NO_REGION
        status, reason = _status_and_reason(result)
        return Reported(
            repository=self.repository,
            path=relative(path, self.roots),
            line=region.start_line or None,
            column=region.start_column,
            category=_category(result, rule) or rule_id,
            pattern=named_pattern or rule_id,
            message=_message(result.message, rule, component),
            snippet=_snippet(place),
            status=status,
            reason=reason,
            date=self._date(result),
            tool=self.run.tool.driver.name,
            fingerprint=_fingerprint(result),
            fixed_wording=not named_pattern,
            own_repository=self.own_repository,
            own_path=relative(path, self.own_roots),
        )

    def _date(self, result: log.Result) -> datetime | None:
        first_seen = result.provenance.first_detection_time_utc if result.provenance else None
        return first_seen or self.date

    def _path(self, location: log.ArtifactLocation | None) -> str:
        if location is None:
            return ""
        if location.uri is None and location.index >= 0:
            location = item_at(self.run.artifacts, location.index, "artifact").location
        if location is None or not location.uri:
            return ""
        return self._resolved(location)

    def _resolved(self, location: log.ArtifactLocation) -> str:
        """Puts the location's base before its path, and that base's base, until the path is absolute."""
        path = _local(location.uri or "")
        seen = set()
        while not ABSOLUTE.match(path):
            name = location.uri_base_id
            if name not in self.bases or name in seen:
                break
            seen.add(name)
            location = self.bases[name]
            if location.uri:
                path = f"{_local(location.uri).rstrip('/')}/{path}"
        return path

    def _folders(self, locations: Sequence[log.ArtifactLocation | None]) -> list[str]:
        """The absolute ones. Outermost first, so that a base for `tests/` does not take that name off the paths."""
        folders = []
        for location in filter(None, locations):
            folder = self._resolved(location)
            if ABSOLUTE.match(folder) or "://" in folder:
                folders.append(folder)
        return sorted(folders, key=len)


def _place(result: log.Result) -> log.PhysicalLocation:
    if not result.locations:
        return NO_PLACE
    return result.locations[0].physical_location or NO_PLACE


def _time_of(invocations: Sequence[log.Invocation]) -> datetime | None:
    for invocation in invocations:
        if moment := invocation.end_time_utc or invocation.start_time_utc:
            return moment
    return None


def _snippet(place: log.PhysicalLocation) -> str:
    for region in (place.region, place.context_region):
        if region and region.snippet:
            return region.snippet.text
    return ""


def _status_and_reason(result: log.Result) -> tuple[Status, str]:
    """Any suppression that stands dismisses the result. The reason is the first justification among them."""
    status: Status = "open"
    for suppression in result.suppressions or []:
        verdict = suppression.status or suppression.state
        if verdict not in {None, "accepted"}:
            continue
        status = "dismissed"
        if reason := (suppression.justification or "").strip():
            return status, reason
    return status, ""


def _local(uri: str) -> str:
    return storable_output(FILE_SCHEME.sub("", unquote(uri))).replace("\\", "/")


def _category(result: log.Result, rule: log.Rule) -> str:
    for properties in (result.properties, rule.properties):
        if properties is None or not isinstance(properties.category, str):
            continue
        if words := storable_output(properties.category).split():
            return " ".join(words)[:NAME_LENGTH]
    return ""


def _message(wording: log.Wording, rule: log.Rule, component: log.Component) -> str:
    text = wording.text or wording.markdown or _stored_message(wording, rule, component)
    arguments = wording.arguments
    if not arguments:
        return text.strip()

    def filled(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]  # A doubled brace stands for one.
        index = int(match[1])
        return arguments[index] if index < len(arguments) else match[0]

    return PLACEHOLDER.sub(filled, text).strip()


def _stored_message(wording: log.Wording, rule: log.Rule, component: log.Component) -> str:
    """The text that the message's id stands for. If the log lacks it, the id and the arguments have to do."""
    for strings in (rule.message_strings, component.global_message_strings):
        if strings and wording.id in strings:
            return strings[wording.id].text
    if not wording.id and "text" not in wording.model_fields_set:
        raise LookupError("The message has neither a text nor an id")
    return " ".join([storable_output(wording.id), *(wording.arguments or [])])


def _fingerprint(result: log.Result) -> str:
    fingerprints = result.fingerprints or result.partial_fingerprints or {}
    marks = result.correlation_guid or sorted(fingerprints.items())
    if not marks:
        return ""
    return hashlib.sha256(ascii(marks).encode()).hexdigest()[:32]
