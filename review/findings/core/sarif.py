"""Findings from a SARIF 2.1.0 log."""

import hashlib
import re
from collections.abc import Sequence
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
    relative,
    repository_name,
)
from review.findings.core.sarif_rules import Rules, item_at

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
        self.rules = Rules(run.tool)
        checkouts, invocations = run.version_control_provenance or [], run.invocations or []
        self.own_repository = repository_name(checkouts[0].repository_uri) if checkouts else ""
        self.repository = repository_name(origin.repository) or self.own_repository
        self.date = next(filter(None, (each.end_time_utc or each.start_time_utc for each in invocations)), None)
        self.own_roots = [
            *self._folders([checkout.mapped_to for checkout in checkouts]),
            *self._folders([*self.bases.values(), *(invocation.working_directory for invocation in invocations)]),
        ]
        self.roots = [_local(origin.root), *self.own_roots]

    def read(self, result: log.Result) -> Reported:
        component, rule = self.rules.of(result)
        rule_id = result.rule_id or (result.rule and result.rule.id) or rule.id
        named = result.properties and result.properties.detected_pattern
        place = _place(result)
        path = self._path(place.artifact_location or result.analysis_target)
        region = place.region or NO_REGION
        snippet = region.snippet or (place.context_region or NO_REGION).snippet
        justifications = _justifications(result)
        first_seen = result.provenance.first_detection_time_utc if result.provenance else None
        return Reported(
            repository=self.repository,
            path=relative(path, self.roots),
            line=region.start_line or None,
            column=region.start_column,
            category=_category(result.properties) or _category(rule.properties) or rule_id,
            pattern=named or rule_id,
            message=_message(result.message, rule, component),
            snippet=snippet.text if snippet else "",
            status="dismissed" if justifications else "open",
            reason=next(filter(None, justifications), ""),
            date=first_seen or self.date,
            tool=self.run.tool.driver.name,
            fingerprint=_fingerprint(result),
            fixed_wording=not named,
            own_repository=self.own_repository,
            own_path=relative(path, self.own_roots),
        )

    def _path(self, location: log.ArtifactLocation | None) -> str:
        if location and location.uri is None and location.index >= 0:
            location = item_at(self.run.artifacts, location.index, "artifact").location
        return self._resolved(location) if location and location.uri else ""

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


def _place(result: log.Result) -> log.PhysicalLocation:
    if not result.locations:
        return NO_PLACE
    return result.locations[0].physical_location or NO_PLACE


def _justifications(result: log.Result) -> list[str]:
    """One for each suppression that stands. It may be empty."""
    upheld = [each for each in result.suppressions or [] if (each.status or each.state) in {None, "accepted"}]
    return [(each.justification or "").strip() for each in upheld]


def _local(uri: str) -> str:
    return storable_output(FILE_SCHEME.sub("", unquote(uri))).replace("\\", "/")


def _category(properties: log.Properties | None) -> str:
    category = properties.category if properties else None
    return " ".join(storable_output(category).split())[:NAME_LENGTH] if isinstance(category, str) else ""


def _message(wording: log.Wording, rule: log.Rule, component: log.Component) -> str:
    text = wording.text or wording.markdown or _stored_message(wording, rule, component)
    if not (arguments := wording.arguments):
        return text.strip()

    def filled(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return arguments[int(match[1])] if int(match[1]) < len(arguments) else match[0]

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
    marks = result.correlation_guid or sorted((result.fingerprints or result.partial_fingerprints or {}).items())
    return hashlib.sha256(ascii(marks).encode()).hexdigest()[:32] if marks else ""
