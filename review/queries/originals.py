from collections.abc import Iterator

from reservo_site.backups.damage import Use
from review.models import DocumentFile


def uses() -> Iterator[Use]:
    """The stored files that documents need, annexes included."""
    for row in DocumentFile.objects.order_by("document").values_list("digest", "document", "name").iterator():
        yield Use(*row)
