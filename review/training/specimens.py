"""The labelled documents that weights are fitted on."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reservo_site.core.reading import Reading, read
from review.extraction.doctypes.schema import BUILT_IN, DocType, built_in
from review.extraction.evaluation import gold
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source

FOLDS = 5


@dataclass(frozen=True)
class Specimen:
    """`fields` holds the right values, and None for one that is absent. A field that it lacks is not labelled."""

    name: str
    source: Source
    doc_type: DocType
    fields: Mapping[str, Any]
    # The issuer or template. Documents that share it stay on one side of every split.
    layout: str
    vendor_aliases: tuple[str, ...] = ()
    is_generated: bool = False

    @property
    def labels(self) -> Labels:
        return Labels.of(self.source, self.doc_type)

    @property
    def is_set_aside(self) -> bool:
        """True for a fixed third of the real layouts, which no fit sees."""
        return not self.is_generated and gold.is_held_out(self.layout)

    @property
    def fold(self) -> int:
        return gold.layout_number(self.layout) % FOLDS


def listed_in(gold_file: Path, cache: Path | None) -> Iterator[Specimen]:
    """The documents of a gold file, which must be of built-in types."""
    for example in gold.load(gold_file, {name: built_in(name) for name in BUILT_IN}):
        path = example.path
        source = Source([reading_of(path.read_bytes(), path.name, cache)])
        yield Specimen(path.name, source, example.doc_type, example.fields, example.layout, example.vendor_aliases)


def reading_of(data: bytes, name: str, cache: Path | None) -> Reading:
    """OCR takes most of a training's time, so `cache` keeps each file's reading under its hash."""
    if not cache:
        return read(data, name)
    kept = cache / f"{hashlib.sha256(data).hexdigest()}.json"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(read(data, name).to_json()), "utf-8")
    return Reading.from_json(name, json.loads(kept.read_text("utf-8")), data)
