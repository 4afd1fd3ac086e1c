from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Min

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from review.findings.core.contexts import PRODUCTION, TEST, classifier, clean_globs, default_test_globs
from review.findings.models import Context, Finding
from review.findings.queries import current_criteria

IDS_A_QUERY = 500
# Between two long transactions. SQLite has no queue for its write lock: those who wait look every tenth of a second.
PAUSE_SECONDS = 0.11


def install() -> None:
    Context.objects.get_or_create(name=TEST, defaults={"globs": default_test_globs()})


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that other writers of findings wait for, also on PostgreSQL. The lock is the test context."""
    with transaction.atomic():
        Context.objects.select_for_update().get(name=TEST)
        yield


def current_classifier() -> Callable[[str], str]:
    return classifier(Context.objects.values_list("name", "globs"))


def save(user: User, name: str, globs: str) -> int:
    """Add a context, ahead of the others, or change its globs. Returns how many findings changed context."""
    if name == PRODUCTION:
        raise Problem("reserved", N_("Production is whatever no other context claims, so it has no globs."))
    globs = clean_globs(globs)
    with writing():
        context = Context.objects.filter(name=name).first() or Context(name=name, position=_front())
        before, context.globs = context.globs, globs
        context.save()
        audit.record(user, "context_saved", context, field=name, before=before or None, after=globs)
        return _reclassify()


def put_first(user: User, context: Context) -> int:
    with writing():
        Context.objects.filter(pk=context.pk).update(position=_front())
        audit.record(user, "context_put_first", context, field=context.name)
        return _reclassify()


def delete(user: User, context: Context) -> int:
    if context.name == TEST:
        raise Problem("built_in", N_("The test context is built in. Change its globs instead."))
    with writing():
        if current_criteria().filter(context=context.name).exists():
            raise Problem("in_use", N_("Withdraw the criteria for %(name)s first."), name=context.name)
        audit.record(user, "context_deleted", context, field=context.name, before=context.globs)
        context.delete()
        return _reclassify()


def _front() -> int:
    return int(Context.objects.aggregate(first=Min("position"))["first"]) - 1


def _reclassify() -> int:
    context_of = current_classifier()
    moved: dict[str, list[int]] = defaultdict(list)
    for pk, path, context in Finding.objects.values_list("pk", "path", "context"):
        if context_of(path) != context:
            moved[context_of(path)].append(pk)
    for context, ids in moved.items():
        for start in range(0, len(ids), IDS_A_QUERY):
            Finding.objects.filter(pk__in=ids[start : start + IDS_A_QUERY]).update(context=context)
    return sum(map(len, moved.values()))
