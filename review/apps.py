from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.signals import user_logged_out
from django.db.models.signals import post_save


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        """The accounts know nothing of documents, so claims learn by signal that their holder has left."""
        user_logged_out.connect(_logged_out)
        post_save.connect(_user_saved, sender=settings.AUTH_USER_MODEL)

        from reservo_site.claude import choices

        choices.type_listers.append(_type_titles)


def _type_titles() -> dict[str, str]:
    from review.services.tuning import doctypes

    return {version.doc_type.name: version.doc_type.name for version in doctypes.live_versions()}


def _logged_out(user: Any, **details: Any) -> None:
    from review.services.reviewing import claims

    if user is not None:
        claims.release_all(user)


def _user_saved(instance: Any, created: bool, raw: bool, **details: Any) -> None:
    from review.services.reviewing import claims

    if not (created or raw or instance.may["review"]):
        claims.release_all(instance)
