"""Brings a collection's chunks up to date with a folder, a corpus, a file or uploads."""

from collections.abc import Container, Iterable, Mapping, Sequence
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
from retrieval.services import collections, replacing

BATCH = 500
NAMES_SHOWN = 5


@dataclass(frozen=True)
class Unclear:
    """An upload that was not indexed, because it is not clear whether it replaces one of these documents."""

    path: str
    candidates: list[Document]
    data: bytes = field(default=b"", repr=False)


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: list[tuple[str, Message]] = field(default_factory=list)  # An earlier version of these stays.
    skipped: list[str] = field(default_factory=list)  # of a kind that is not read
    empty: list[str] = field(default_factory=list)  # read, but without text
    unclear: list[Unclear] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return {"added": self.added, "updated": self.updated, "unchanged": self.unchanged, "removed": self.removed}


def some_of(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(names[:NAMES_SHOWN])
    more = len(names) - NAMES_SHOWN
    return f"{shown} (+{more})" if more > 0 else shown


@dataclass
class Plan:
    """The changes to make. They are worked out outside the transaction, because reading files takes long."""

    report: Report = field(default_factory=Report)
    new: list[tuple[Document, list[Chunk]]] = field(default_factory=list)
    moved: list[Document] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)
    paths_change: bool = False


def index_path(name: str, path: str | Path) -> Report:
    """Raises Problem where nothing can be indexed; single files that cannot be read are in the report."""
    found = locate(path)
    is_whole = found.is_dir() or is_corpus(found)
    root = found if is_whole else found.parent
    origin = storable_output(root.as_posix()).rstrip("/") + "/"
    if is_corpus(found):
        origin = f"corpus:{origin}"  # Its records are no files of the folder around it.
    report = index_sources(name, list(sources_at(found, limits())), origin, is_whole=is_whole)
    if found.is_dir():
        report.skipped = [file.relative_to(found).as_posix() for file in files_in(found) if not is_read(file)]
    return report


def index_uploads(name: str, uploads: Iterable[Upload], user: User, choices: Mapping[str, str] | None = None) -> Report:
    """`choices` settles what an earlier report found unclear. Two files of one path in one upload are both kept."""
    sources: dict[str, Source] = {}
    contents: dict[str, bytes] = {}
    failed = []
    for upload in sorted(uploads, key=lambda each: path_of(each).count("/")):
        path = _free_path(path_of(upload), contents)
        try:
            found = _uploaded(upload, path)
        except Problem as problem:
            failed.append((path, problem.message))
            continue
        contents[path] = upload.data
        sources.update((source.path, source) for source in found)
    report = Report()
    if sources:
        report = index_sources(name, list(sources.values()), "", is_whole=False, user=user, choices=choices)
    unclear = [replace(each, data=contents[each.path]) for each in report.unclear]
    return replace(report, failed=failed + report.failed, unclear=unclear)


def path_of(upload: Upload) -> str:
    return storable_output(PurePosixPath(upload.folder, upload.name).as_posix())


def _free_path(path: str, taken: Container[str]) -> str:
    """The path itself, or with a number if it is taken: `index~2.md`."""
    file = PurePosixPath(path)
    number = 2
    while path in taken:
        path = str(file.with_stem(f"{file.stem}~{number}"))
        number += 1
    return path


def _uploaded(upload: Upload, path: str) -> list[Source]:
    if upload.problem:
        raise upload.problem
    if path.lower().endswith(".jsonl"):
        return list(map(record_source, parse_records(upload.data, upload.name)))
    return [file_source(path, upload.data, limits())]


def index_sources(
    name: str,
    sources: Sequence[Source],
    origin: str,
    *,
    is_whole: bool,
    user: User | None = None,
    choices: Mapping[str, str] | None = None,
) -> Report:
    """`is_whole` says that the sources are all that the origin has, so that its other documents go."""
    name = collections.checked_name(name)
    while True:
        seen = Collection.objects.filter(name=name).first()
        documents = list(seen.documents.all()) if seen else []
        plan = _plan(documents, sources, origin, is_whole, choices or {})
        all_failed = 0 < len(sources) == len(plan.report.failed)
        if all_failed and not plan.dropped:
            return plan.report
        with transaction.atomic():
            collection, created = Collection.objects.select_for_update().get_or_create(name=name)
            is_as_seen = collection.revision == seen.revision if seen else created
            if is_as_seen:
                _carry_out(plan, collection, user)
                return plan.report
            # Somebody changed the collection while the files were being read, so the plan is made again.
            transaction.set_rollback(True)


def _plan(
    documents: list[Document], sources: Sequence[Source], origin: str, is_whole: bool, choices: Mapping[str, str]
) -> Plan:
    plan = Plan()
    origins = (origin, *replacing.former_origins(documents, sources)) if is_whole else (origin,)
    if origin:
        versions = replacing.versions_of_files(documents, sources, [*origins, ""])
    else:
        versions = replacing.versions_of_uploads(documents, sources, choices)
    if is_whole:
        unmatched = filter(versions.is_free, documents)
        plan.dropped = [document.pk for document in unmatched if document.location.startswith(origins)]
        plan.report.removed = len(plan.dropped)

    gone = set(plan.dropped)
    taken = {document.doc_id for document in documents if document.pk not in gone}
    for source in sources:
        if candidates := versions.unclear.get(source.path):
            plan.report.unclear.append(Unclear(source.path, candidates))
            continue
        old = versions.earlier.get(source.path)
        doc_id = old.doc_id if old else source.free_id(taken)
        taken.add(doc_id)
        new = Document(doc_id=doc_id, origin=origin, path=source.path, digest=source.digest)
        _plan_document(plan, source, new, old)
    return plan


def _plan_document(plan: Plan, source: Source, new: Document, old: Document | None) -> None:
    if old:
        _plan_move(plan, new, old)
        if old.digest == source.digest:
            plan.report.unchanged += 1
            return
    try:
        chunks = source.chunks(new.doc_id)
    except Unreadable as problem:
        plan.report.failed.append((source.path, problem.message))
        return
    plan.new.append((new, chunks))
    if chunks:
        new.title = chunks[0].title
    else:
        plan.report.empty.append(source.path)
    if old:
        plan.dropped.append(old.pk)
        plan.report.updated += 1
    else:
        plan.report.added += 1


def _plan_move(plan: Plan, new: Document, old: Document) -> None:
    """Gives both versions of a document the same location."""
    is_upload = not new.origin
    old_path_says_more = bool(old.origin) or old.path.count("/") >= new.path.count("/")
    if is_upload and old_path_says_more:
        new.path = old.path  # The folder that it came from must still recognise the document.
    if old.location == new.location:
        return
    if old.path != new.path:
        plan.paths_change = True
    old.origin, old.path = new.origin, new.path
    plan.moved.append(old)


def _stored(chunk: Chunk, document: Document) -> StoredChunk:
    return StoredChunk(
        document=document,
        chunk_id=chunk.chunk_id,
        heading=chunk.heading,
        text=chunk.text,
        parents=chunk.parents,
        continues=chunk.continues,
    )


def _create(batch: list[tuple[Document, list[Chunk]]], collection: Collection) -> None:
    for document, _ in batch:
        document.collection = collection
    Document.objects.bulk_create(document for document, _ in batch)
    rows: list[StoredChunk] = []
    for document, chunks in batch:
        rows += (_stored(chunk, document) for chunk in chunks)
    StoredChunk.objects.bulk_create(rows, BATCH)


def _carry_out(plan: Plan, collection: Collection, user: User | None) -> None:
    Document.objects.bulk_update(plan.moved, ["origin", "path"], BATCH)
    for start in range(0, len(plan.dropped), BATCH):
        Document.objects.filter(pk__in=plan.dropped[start : start + BATCH]).delete()
    for start in range(0, len(plan.new), BATCH):
        _create(plan.new[start : start + BATCH], collection)
    if plan.new or plan.dropped or plan.paths_change:
        collections.mark_changed(collection)
        audit.record(user, "collection_indexed", collection, after=plan.report.counts)
