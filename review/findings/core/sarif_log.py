"""The parts of a SARIF 2.1.0 log that findings are read from."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from review.findings.core.reported import Moment, Name, Path, Position, Text


class Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, alias_generator=to_camel)


class Content(Part):
    text: Text = ""


class Wording(Part):
    text: Text = ""
    markdown: Text = ""
    id: str = ""
    arguments: list[Text] | None = None


class Properties(Part):
    detected_pattern: Name | None = Field(None, alias="detected_pattern")
    category: Any = None  # Tools put anything under this name.


class ArtifactLocation(Part):
    uri: Path | None = None
    uri_base_id: str | None = None
    index: int = -1


class Artifact(Part):
    location: ArtifactLocation | None = None


class Region(Part):
    start_line: Position | None = None
    start_column: Position | None = None
    snippet: Content | None = None


class PhysicalLocation(Part):
    artifact_location: ArtifactLocation | None = None
    region: Region | None = None
    context_region: Region | None = None


class Location(Part):
    physical_location: PhysicalLocation | None = None


class Suppression(Part):
    status: Literal["accepted", "underReview", "rejected"] | None = None
    # The name in drafts of the standard, which some tools still write.
    state: Literal["accepted", "underReview", "rejected"] | None = None
    kind: Name = ""
    justification: Text | None = None


class Reference(Part):
    id: Name = ""
    index: int = -1
    guid: str = ""
    name: Name = ""
    tool_component: "Reference | None" = None


class Provenance(Part):
    first_detection_time_utc: Moment | None = None


class Result(Part):
    message: Wording
    rule_id: Name | None = None
    rule_index: int = -1
    rule: Reference | None = None
    kind: str = "fail"
    baseline_state: str | None = None
    locations: list[Location] | None = None
    analysis_target: ArtifactLocation | None = None
    suppressions: list[Suppression] | None = None
    correlation_guid: str | None = None
    fingerprints: dict[str, str] | None = None
    partial_fingerprints: dict[str, str] | None = None
    provenance: Provenance | None = None
    properties: Properties | None = None


class Rule(Part):
    id: Name = ""
    guid: str = ""
    message_strings: dict[str, Content] | None = None
    properties: Properties | None = None


class Component(Part):
    name: Name
    guid: str = ""
    rules: list[Rule] | None = None
    global_message_strings: dict[str, Content] | None = None


class Tool(Part):
    driver: Component
    extensions: list[Component] | None = None


class Invocation(Part):
    start_time_utc: Moment | None = None
    end_time_utc: Moment | None = None
    working_directory: ArtifactLocation | None = None


class Checkout(Part):
    repository_uri: Name = ""
    mapped_to: ArtifactLocation | None = None


class Run(Part):
    tool: Tool
    # Checked one at a time: holding a large log twice over doubles the time and the memory.
    results: list[Any] | None = None
    artifacts: list[Artifact] | None = None
    invocations: list[Invocation] | None = None
    original_uri_base_ids: dict[str, ArtifactLocation] | None = None
    version_control_provenance: list[Checkout] | None = None


class Log(Part):
    version: Literal["2.1.0"]
    runs: list[Run] | None
