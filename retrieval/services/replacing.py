"""Which stored document a file is a new version of.

A folder's file is known by its place on the disk. An upload has only its path within a ZIP, or just its name. It
replaces the one document whose path ends like its own: `it/index.md` replaces `handbook/it/index.md`, and never
`hr/index.md`. Where that leaves a doubt, as for a lone `index.md`, somebody has to choose. Case makes no difference.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retrieval.models import Document
from retrieval.search.documents.sources import Source

# As a choice: the upload replaces nothing.
AS_NEW = ""


@dataclass
class Versions:
    """By a source's path: the document that it replaces, or those that somebody has to choose from."""

    earlier: dict[str, Document] = field(default_factory=dict)
    unclear: dict[str, list[Document]] = field(default_factory=dict)
    _used: set[int] = field(default_factory=set)

    def is_free(self, document: Document) -> bool:
        return document.pk not in self._used

    def pair(self, source: Source, document: Document | None) -> None:
        """Notes that the source replaces the document, unless either has its match already."""
        if document is not None and self.is_free(document) and source.path not in self.earlier:
            self.earlier[source.path] = document
            self._used.add(document.pk)

    def drop_paired_candidates(self) -> None:
        """A document that another source replaces is no choice for an unclear one."""
        for path, candidates in list(self.unclear.items()):
            if free := list(filter(self.is_free, candidates)):
                self.unclear[path] = free
            else:
                del self.unclear[path]


def former_origins(documents: Sequence[Document], sources: Sequence[Source]) -> list[str]:
    """A folder that holds most of an earlier folder's files is that folder, moved or copied."""
    paths = {source.path for source in sources}
    sizes = Counter(document.origin for document in documents if document.origin)
    shared = Counter(document.origin for document in documents if document.path in paths)
    return [origin for origin, size in sizes.items() if _is_same_folder(origin, size, shared[origin])]


def _is_same_folder(origin: str, size: int, shared: int) -> bool:
    if shared <= size / 2:
        return False
    # One name in common, such as README.md, says little while the earlier folder is still there.
    return shared > 1 or not Path(origin).exists()


def versions_of_files(documents: Sequence[Document], sources: Sequence[Source], origins: Sequence[str]) -> Versions:
    """`origins` are the folders in which to look for each source, its own first."""
    versions = Versions()
    by_location = {document.location: document for document in documents}
    in_any_case = {document.location.casefold(): document for document in documents}
    for origin in origins:
        for source in sources:
            versions.pair(source, by_location.get(origin + source.path))
        for source in sources:
            if not source.is_record:
                versions.pair(source, in_any_case.get((origin + source.path).casefold()))
    _pair_records(versions, documents, sources)
    return versions


def versions_of_uploads(
    documents: Sequence[Document], sources: Sequence[Source], choices: Mapping[str, str]
) -> Versions:
    """`choices` gives, by an upload's path, the id of the document that it replaces, or `AS_NEW`."""
    versions = Versions()
    _pair_records(versions, documents, sources)
    by_name: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        by_name[_file_name(document.path)].append(document)
    files = [source for source in sources if not source.is_record and choices.get(source.path) != AS_NEW]
    # Among files in folders, one without is at the top. Sent alone, it may come from anywhere.
    has_folders = any("/" in source.path for source in files)

    # The surest matches are made first: what somebody chose, then the very same path, then a like ending.
    for source in files:
        if source.path in choices:
            _pair_by_id(versions, source, by_name[_file_name(source.path)], choices[source.path])
    for source in files:
        if source.path not in choices:
            _pair_by_path(versions, source, by_name[_file_name(source.path)], has_folders)
    for source in files:
        _pair_by_ending(versions, source, by_name[_file_name(source.path)], has_folders)
    versions.drop_paired_candidates()
    return versions


def _pair_by_id(versions: Versions, source: Source, namesakes: list[Document], doc_id: str) -> None:
    for document in namesakes:
        if document.doc_id == doc_id:
            versions.pair(source, document)


def _pair_by_path(versions: Versions, source: Source, namesakes: list[Document], has_folders: bool) -> None:
    if not has_folders and len(namesakes) > 1:
        return
    for document in namesakes:
        if document.path == source.path:
            versions.pair(source, document)


def _pair_by_ending(versions: Versions, source: Source, namesakes: list[Document], has_folders: bool) -> None:
    if source.path in versions.earlier:
        return
    free = filter(versions.is_free, namesakes)
    candidates = [document for document in free if _have_same_folder(source.path, document.path)]
    if not candidates:
        return
    if document := _clear_match(source, candidates, has_folders):
        versions.pair(source, document)
    else:
        versions.unclear[source.path] = candidates


def _clear_match(source: Source, candidates: list[Document], has_folders: bool) -> Document | None:
    """The candidate with the same content, or the only one with the same path, or the only one that ends in it."""
    for document in candidates:
        if document.digest == source.digest:
            return document
    own = _steps(source.path)
    same_path = [document for document in candidates if _steps(document.path) == own]
    if has_folders and len(same_path) == 1:
        return same_path[0]
    is_top_of_archive = has_folders and len(own) == 1
    if is_top_of_archive:
        return None
    same_ending = [document for document in candidates if _steps(document.path)[: len(own)] == own]
    return same_ending[0] if len(same_ending) == 1 else None


def _have_same_folder(path: str, other_path: str) -> bool:
    """Compares as far as both paths go, and at most to the file's own folder: those above are often renamed."""
    steps, other_steps = _steps(path), _steps(other_path)
    depth = min(2, len(steps), len(other_steps))
    return steps[:depth] == other_steps[:depth]


def _pair_records(versions: Versions, documents: Sequence[Document], sources: Sequence[Source]) -> None:
    records = [source for source in sources if source.is_record]
    by_path = {document.path: document for document in documents if not document.origin}
    by_id = {document.doc_id: document for document in documents}
    for known in (by_path, by_id):
        for source in records:
            versions.pair(source, known.get(source.path))


def _file_name(path: str) -> str:
    return _steps(path)[0]


def _steps(path: str) -> list[str]:
    """From the file's name up through its folders."""
    return path.casefold().split("/")[::-1]
