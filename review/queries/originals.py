"""The stored files that a backup must hold."""

from collections.abc import Iterator

from reservo_site.backups.damage import Use
from review.models import DocumentFile, TypeExample


def uses() -> Iterator[Use]:
    """The stored files that documents need, annexes included, and the types' examples."""
    for row in DocumentFile.objects.order_by("document").values_list("digest", "document", "name").iterator():
        yield Use(*row)
    for digest, name in TypeExample.objects.values_list("digest", "name"):
        yield Use(digest, None, name)
