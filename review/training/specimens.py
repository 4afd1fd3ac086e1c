"""The labelled documents that weights are fitted on."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reservo_site.core.reading import Reading, read
from review.extraction.doctypes.schema import BUILT_IN, DocType, built_in
from review.extraction.page.labels import Labels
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
        return not self.is_generated and _number_of(self.layout) % 3 == 0

    @property
    def fold(self) -> int:
        return _number_of(self.layout) % FOLDS


def _number_of(layout: str) -> int:
    return int(hashlib.sha256(layout.encode()).hexdigest(), 16)


def listed_in(gold_file: Path, cache: Path | None) -> Iterator[Specimen]:
    """The documents of a gold file that are of a built-in type. One without a `layout` is a layout of its own."""
    for line in gold_file.read_text("utf-8").splitlines():
        gold = json.loads(line)
        if gold["doc_type"] in BUILT_IN:
            path = gold_file.parent / gold["file"]
            yield Specimen(
                name=path.name,
                source=Source([reading_of(path.read_bytes(), path.name, cache)]),
                doc_type=built_in(gold["doc_type"]),
                fields=gold["fields"],
                layout=gold.get("layout", path.name),
                vendor_aliases=tuple(gold.get("vendor_aliases", ())),
            )


def reading_of(data: bytes, name: str, cache: Path | None) -> Reading:
    """OCR takes most of a training's time, so `cache` keeps each file's reading under its hash."""
    if not cache:
        return read(data, name)
    kept = cache / f"{hashlib.sha256(data).hexdigest()}.json"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(read(data, name).to_json()), "utf-8")
    return Reading.from_json(name, json.loads(kept.read_text("utf-8")), data)
