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
    """Both by a source's path."""

    earlier: dict[str, Document] = field(default_factory=dict)
    unclear: dict[str, list[Document]] = field(default_factory=dict)
    _used: set[int] = field(default_factory=set)

    def is_free(self, document: Document) -> bool:
        return document.pk not in self._used

    def pair(self, source: Source, document: Document | None) -> None:
        """Unless either has its match already."""
        if document is not None and self.is_free(document) and source.path not in self.earlier:
            self.earlier[source.path] = document
            self._used.add(document.pk)


def former_origins(documents: Sequence[Document], sources: Sequence[Source]) -> list[str]:
    """A folder that holds most of an earlier folder's files is that folder, moved or copied."""
    paths = {source.path for source in sources}
    sizes = Counter(document.origin for document in documents if document.origin)
    shared = Counter(document.origin for document in documents if document.path in paths)
    likely = [origin for origin, size in sizes.items() if shared[origin] > size / 2]
    # One name in common, such as README.md, says little while the earlier folder is still there.
    return [origin for origin in likely if shared[origin] > 1 or not Path(origin).exists()]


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
    namesakes: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        namesakes[_steps(document.path)[0]].append(document)
    files = [source for source in sources if not source.is_record and choices.get(source.path) != AS_NEW]
    # Among files in folders, one without is at the top. Sent alone, it may come from anywhere.
    has_folders = any("/" in source.path for source in files)

    for source in sorted(files, key=lambda each: each.path not in choices):
        alike = namesakes[_steps(source.path)[0]]
        for document in alike:
            if source.path in choices:
                is_it = document.doc_id == choices[source.path]
            else:
                is_it = document.path == source.path and (has_folders or len(alike) == 1)
            if is_it:
                versions.pair(source, document)
    for source in files:
        if source.path not in versions.earlier:
            _pair_by_ending(versions, source, namesakes[_steps(source.path)[0]], has_folders)
    for path, candidates in list(versions.unclear.items()):
        versions.unclear[path] = list(filter(versions.is_free, candidates))
        if not versions.unclear[path]:
            del versions.unclear[path]
    return versions


def _pair_by_ending(versions: Versions, source: Source, namesakes: list[Document], has_folders: bool) -> None:
    own = _steps(source.path)
    free = list(filter(versions.is_free, namesakes))
    # As far as both paths go, and at most to the file's own folder, since the folders above are often renamed.
    depths = {document: min(2, len(own), len(_steps(document.path))) for document in free}
    candidates = [document for document, depth in depths.items() if _steps(document.path)[:depth] == own[:depth]]
    ending_so = [document for document in candidates if _steps(document.path)[: len(own)] == own]
    same_path = [document for document in candidates if _steps(document.path) == own]
    unchanged = [document for document in candidates if document.digest == source.digest]
    is_top_of_archive = has_folders and len(own) == 1
    if unchanged:
        versions.pair(source, unchanged[0])
    elif len(same_path) == 1 and has_folders:
        versions.pair(source, same_path[0])
    elif len(ending_so) == 1 and not is_top_of_archive:
        versions.pair(source, ending_so[0])
    elif candidates:
        versions.unclear[source.path] = candidates


def _pair_records(versions: Versions, documents: Sequence[Document], sources: Sequence[Source]) -> None:
    records = [source for source in sources if source.is_record]
    by_path = {document.path: document for document in documents if not document.origin}
    by_id = {document.doc_id: document for document in documents}
    for known in (by_path, by_id):
        for source in records:
            versions.pair(source, known.get(source.path))


def _steps(path: str) -> list[str]:
    """From the file's name up through its folders."""
    return path.casefold().split("/")[::-1]
