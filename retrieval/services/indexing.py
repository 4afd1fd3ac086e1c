"""Brings a collection's chunks up to date with a folder, a corpus, a file or uploads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from django.db import transaction

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import Message, Problem
from reservo_site.core.reading import Unreadable, Upload
from reservo_site.core.storable import storable_output
from reservo_site.limits import limits
from retrieval.models import Collection, Document, StoredChunk
from retrieval.search.documents.chunking import Chunk
from retrieval.search.documents.records import parse_records
from retrieval.search.documents.sources import (
    Source,
    file_source,
    files_in,
    is_corpus,
    is_read,
    locate,
    record_source,
    sources_at,
)
from retrieval.services import collections

BATCH = 500
NAMES_SHOWN = 5


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: list[tuple[str, Message]] = field(default_factory=list)  # An earlier version of these stays.
    skipped: list[str] = field(default_factory=list)  # of a kind that is not read
    empty: list[str] = field(default_factory=list)  # read, but without text

    @property
    def counts(self) -> dict[str, int]:
        return {"added": self.added, "updated": self.updated, "unchanged": self.unchanged, "removed": self.removed}


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:NAMES_SHOWN]) + (f" (+{len(names) - NAMES_SHOWN})" if len(names) > NAMES_SHOWN else "")


@dataclass
class Plan:
    """Made outside the transaction, because reading files takes long."""

    report: Report = field(default_factory=Report)
    new: list[tuple[Document, list[Chunk]]] = field(default_factory=list)
    moved: list[Document] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)


def index_path(name: str, path: str | Path) -> Report:
    """Raises Problem where nothing can be indexed; single files that cannot be read are in the report."""
    found = locate(path)
    is_whole = found.is_dir() or is_corpus(found)
    origin = storable_output((found if is_whole else found.parent).as_posix()).rstrip("/") + "/"
    origin = f"corpus:{origin}" if is_corpus(found) else origin  # Its records are no files of the folder around it.
    report = index_sources(name, list(sources_at(found, limits())), origin, is_whole=is_whole)
    if found.is_dir():
        report.skipped = [file.relative_to(found).as_posix() for file in files_in(found) if not is_read(file)]
    return report


def index_uploads(name: str, uploads: Iterable[Upload], user: User) -> Report:
    """A file replaces the document of its name. Two files of one name in one upload are both kept."""
    sources: dict[str, Source] = {}
    failed, seen = [], Counter[str]()
    for upload in uploads:
        seen[upload.name] += 1
        try:
            sources |= {source.path: source for source in _uploaded(upload, seen[upload.name])}
        except Problem as problem:
            failed.append((upload.name, problem.message))
    report = index_sources(name, list(sources.values()), "", is_whole=False, user=user) if sources else Report()
    return replace(report, failed=failed + report.failed)


def _uploaded(upload: Upload, number: int) -> list[Source]:
    if upload.problem:
        raise upload.problem
    file = PurePosixPath(upload.name)
    if file.suffix.lower() == ".jsonl":
        return list(map(record_source, parse_records(upload.data, upload.name)))
    return [file_source(upload.name if number == 1 else f"{file.stem}~{number}{file.suffix}", upload.data, limits())]


def index_sources(
    name: str, sources: Sequence[Source], origin: str, *, is_whole: bool, user: User | None = None
) -> Report:
    """`is_whole` says that the sources are all that the origin has, so that its other documents go."""
    name = collections.checked_name(name)
    while True:
        seen = Collection.objects.filter(name=name).first()
        plan = _plan(list(seen.documents.all()) if seen else [], sources, origin, is_whole)
        if sources and len(plan.report.failed) == len(sources) and not plan.dropped:
            return plan.report
        with transaction.atomic():
            collection, created = Collection.objects.select_for_update().get_or_create(name=name)
            # Otherwise somebody changed it while the files were being read, and the plan is out of date.
            if (None if created else collection.revision) == (seen.revision if seen else None):
                _carry_out(plan, collection, user)
                return plan.report
            transaction.set_rollback(True)


def _plan(documents: list[Document], sources: Sequence[Source], origin: str, is_whole: bool) -> Plan:
    plan = Plan()
    earlier = _earlier_versions(documents, sources, origin, is_whole)
    if is_whole:
        kept = {document.pk for document in earlier.values()}
        origins = (origin, *_former_origins(documents, sources))
        plan.dropped = [d.pk for d in documents if d.pk not in kept and d.location.startswith(origins)]
        plan.report.removed = len(plan.dropped)
    gone = set(plan.dropped)
    taken = {document.doc_id for document in documents if document.pk not in gone}
    for source in sources:
        old = earlier.get(source.path)
        taken.add(doc_id := old.doc_id if old else source.free_id(taken))
        _plan_document(
            plan, source, Document(doc_id=doc_id, origin=origin, path=source.path, digest=source.digest), old
        )
    return plan


def _plan_document(plan: Plan, source: Source, new: Document, old: Document | None) -> None:
    if old and not new.origin:
        new.path = old.path  # An upload has no folder, and the folder must still know the document.
    if old and old.location != new.location:
        old.origin, old.path = new.origin, new.path
        plan.moved.append(old)
    if old and old.digest == source.digest:
        plan.report.unchanged += 1
        return
    try:
        chunks = source.chunks(new.doc_id)
    except Unreadable as problem:
        plan.report.failed.append((source.path, problem.message))
        return
    new.title = chunks[0].title if chunks else ""
    plan.new.append((new, chunks))
    plan.report.empty += [] if chunks else [source.path]
    plan.dropped += [old.pk] if old else []
    plan.report.updated += bool(old)
    plan.report.added += not old


def _former_origins(documents: list[Document], sources: Sequence[Source]) -> list[str]:
    """A folder that holds most of an earlier folder's files is that folder, moved or copied."""
    paths = {source.path for source in sources}
    sizes = Counter(document.origin for document in documents if document.origin)
    shared = Counter(document.origin for document in documents if document.path in paths)
    likely = [origin for origin, size in sizes.items() if shared[origin] > size / 2]
    # One name in common, such as README.md, says little while the earlier folder is still there.
    return [origin for origin in likely if shared[origin] > 1 or not Path(origin).exists()]


def _earlier_versions(
    documents: list[Document], sources: Sequence[Source], origin: str, is_whole: bool
) -> dict[str, Document]:
    """By each source's path. Files of one name in two folders are two documents, but an upload has no folder."""
    places = [*(_former_origins(documents, sources) if is_whole else ()), ""]
    by_location = {document.location: document for document in documents}
    by_id = {document.doc_id: document for document in documents}
    by_name: dict[str, list[Document]] = {}
    for document in documents:
        by_name.setdefault(document.path.rpartition("/")[2], []).append(document)
    found = {
        source.path: by_location[origin + source.path] for source in sources if origin + source.path in by_location
    }
    used = set(found.values())
    for source in sources:
        candidates = [by_location.get(place + source.path) for place in places]
        if source.is_record:
            candidates.append(by_id.get(source.path))
        elif not origin and len(namesakes := by_name.get(source.path, [])) == 1:
            candidates += namesakes
        if source.path not in found and (match := next((c for c in candidates if c and c not in used), None)):
            found[source.path] = match
            used.add(match)
    return found


def _carry_out(plan: Plan, collection: Collection, user: User | None) -> None:
    Document.objects.bulk_update(plan.moved, ["origin", "path"], BATCH)
    for start in range(0, len(plan.dropped), BATCH):
        Document.objects.filter(pk__in=plan.dropped[start : start + BATCH]).delete()
    for start in range(0, len(plan.new), BATCH):
        batch = plan.new[start : start + BATCH]
        for document, _ in batch:
            document.collection = collection
        Document.objects.bulk_create(document for document, _ in batch)
        StoredChunk.objects.bulk_create(
            (StoredChunk.of(chunk, document) for document, chunks in batch for chunk in chunks), BATCH
        )
    if plan.new or plan.dropped:
        collections.mark_changed(collection)
        audit.record(user, "collection_indexed", collection, after=plan.report.counts)
