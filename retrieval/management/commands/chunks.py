from typing import Any

from retrieval.management.base import CollectionCommand
from retrieval.search.pointers.checks import check_text
from retrieval.services import collections
from retrieval.services.indexes import chunks_in


class Command(CollectionCommand):
    help = "Print a collection's chunks."

    def handle(self, *args: Any, collection: str, as_json: bool, **options: Any) -> None:
        found = collections.named(collection)
        chunks = sorted(chunks_in(found), key=lambda chunk: chunk.doc_id)
        if not chunks:
            self.stderr.write(f"{found.name} has no chunks.", str)
        for chunk in chunks:
            is_pointer = check_text(chunk.text, found.min_refs).is_pointer
            if as_json:
                fields = {name: getattr(chunk, name) for name in ("chunk_id", "doc_id", "heading", "text")}
                self.write_json(fields | {"cross_reference": is_pointer})
            else:
                self.show_chunk(f"{chunk.chunk_id}  {chunk.heading}", chunk.text, is_pointer=is_pointer)
