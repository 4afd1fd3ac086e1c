from enum import StrEnum
from typing import Any, ClassVar, NoReturn

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    REVIEWER = "reviewer", _("Reviewer")
    ANALYST = "analyst", _("Analyst")
    ADMIN = "admin", _("Admin")


class Section(models.TextChoices):
    """The parts of the menu that not everybody uses."""

    PLAYGROUND = "playground", _("Playground")
    FINDINGS = "findings", _("Findings")


class Ability(StrEnum):
    READ = "read"  # documents, findings, search and export
    REVIEW = "review"  # upload, correct, decide and triage
    ANALYSE = "analyse"  # metrics and reports
    ADMINISTER = "administer"


ABILITIES: dict[str, frozenset[Ability]] = {
    Role.REVIEWER: frozenset({Ability.READ, Ability.REVIEW}),
    Role.ANALYST: frozenset({Ability.READ, Ability.ANALYSE}),
    Role.ADMIN: frozenset(Ability),
}


class People(UserManager["User"]):
    use_in_migrations = False

    def able_to(self, ability: Ability) -> models.QuerySet["User"]:
        return self.filter(is_active=True, role__in=[role for role, able in ABILITIES.items() if ability in able])


class User(AbstractUser):
    role = models.CharField(_("role"), max_length=16, choices=Role, default=Role.REVIEWER)
    hidden_sections = models.JSONField(default=list, blank=True)

    objects: ClassVar[People] = People()

    def can(self, ability: Ability) -> bool:
        return self.is_active and ability in ABILITIES.get(self.role, ())

    @property
    def may(self) -> dict[str, bool]:
        """For templates: `{% if user.may.review %}`."""
        return {ability.value: self.can(ability) for ability in Ability}


class ApiToken(models.Model):
    """Acts as its user. Only a hash of the secret is kept."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class AppendOnlyError(Exception):
    pass


class AppendOnlyQuerySet(models.QuerySet[Any]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise AppendOnlyError(f"{self.model.__name__} rows cannot be changed")

    def delete(self) -> NoReturn:
        raise AppendOnlyError(f"{self.model.__name__} rows cannot be deleted")


class AppendOnly(models.Model):
    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise AppendOnlyError(f"{type(self).__name__} rows cannot be changed")
        super().save(**kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnlyError(f"{type(self).__name__} rows cannot be deleted")


class AuditEvent(AppendOnly):
    """Who did what to which record. Without a user, the system did it."""

    at = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    action = models.CharField(max_length=40)
    subject_type = models.CharField(max_length=60)
    subject_id = models.BigIntegerField()
    field = models.CharField(max_length=200, blank=True)
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
    note = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["subject_type", "subject_id"]), models.Index(fields=["action", "at"])]

    def __str__(self) -> str:
        return f"{self.action} {self.subject_type} {self.subject_id}"
