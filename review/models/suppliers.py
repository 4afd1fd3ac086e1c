"""Who we are, who bills us, and what the holds compare."""

from datetime import date
from decimal import Decimal

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from reservo_site import clock
from review.models.doctypes import DocumentType
from review.models.documents import Document

NAME_LENGTH = 200


class Company(models.Model):
    """One of our own companies. Its first name is the one shown."""

    names = models.JSONField(default=list)
    tax_id = models.CharField(max_length=NAME_LENGTH, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.names[0])


class Supplier(models.Model):
    name = models.CharField(max_length=NAME_LENGTH)
    # The name without case, accents or legal form, for sorting.
    sort_key = models.CharField(max_length=NAME_LENGTH, db_index=True)
    # Its code in the accounts.
    code = models.CharField(max_length=60, blank=True, db_index=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/suppliers/{self.pk}/"


class FactKind(models.TextChoices):
    NAME = "name", _("Name")
    TAX_ID = "tax_id", _("Tax ID")
    ACCOUNT = "account", _("Account")
    # Printed beside the one to pay: a second bank, or our own account for a direct debit.
    OTHER_ACCOUNT = "other_account", _("Also printed")
    NUMBER_SHAPE = "number_shape", _("Shape of its numbers")


class Origin(models.TextChoices):
    APPROVAL = "approval", _("First approval")
    WAIVER = "waiver", _("Waiver")
    IMPORT = "import", _("Import")
    ADMIN = "admin", _("Entered by an admin")


class SupplierFact(models.Model):
    """One thing that is known of a supplier, and how it became known."""

    supplier = models.ForeignKey(Supplier, on_delete=models.CASCADE, related_name="facts")
    kind = models.CharField(max_length=16, choices=FactKind)
    value = models.CharField(max_length=NAME_LENGTH)
    # Equal for all spellings of the value.
    key = models.CharField(max_length=NAME_LENGTH)
    # The key's first letters, by which the words of a page find it.
    anchor = models.CharField(max_length=8, db_index=True)
    # False if it comes from an automatic approval that had no grounds on record. The holds use it, the engines do not.
    is_confirmed = models.BooleanField(default=True)
    origin = models.CharField(max_length=16, choices=Origin)
    document = models.ForeignKey(Document, null=True, on_delete=models.CASCADE, related_name="+")
    reason = models.TextField(blank=True)
    added_at = models.DateTimeField(default=clock.now)
    added_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    # An account that an admin has withdrawn stays, as history.
    retired_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["key", "kind"])]
        constraints = [models.UniqueConstraint(fields=["supplier", "kind", "key"], name="one_fact_a_key")]

    def __str__(self) -> str:
        return self.value


class Upkeep(models.TextChoices):
    NONE = "", "Up to date"
    RECHECK = "recheck", "Something that its holds depend on has changed"
    UPGRADE = "upgrade", "It was stored before there were suppliers"


class Particulars(models.Model):
    """Copies of the values by which a bill is compared with others. For an approved one, the approved values."""

    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="particulars")
    supplier = models.ForeignKey(Supplier, null=True, on_delete=models.SET_NULL, related_name="particulars")
    kind = models.CharField(max_length=16, blank=True)
    name_key = models.CharField(max_length=NAME_LENGTH, blank=True, db_index=True)
    tax_key = models.CharField(max_length=NAME_LENGTH, blank=True, db_index=True)
    number = models.CharField(max_length=NAME_LENGTH, blank=True)
    number_key = models.CharField(max_length=NAME_LENGTH, blank=True)
    number_shape = models.CharField(max_length=NAME_LENGTH, blank=True)
    issue_date = models.CharField(max_length=10, blank=True)
    # As stored, and negative for a credit note.
    total = models.CharField(max_length=40, blank=True)
    account = models.CharField(max_length=NAME_LENGTH, blank=True)
    customer_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    customer_tax_id = models.CharField(max_length=NAME_LENGTH, blank=True)
    upkeep = models.CharField(max_length=8, choices=Upkeep, blank=True, db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["number_key", "name_key"]),
            models.Index(fields=["issue_date", "total"]),
            # Lets the metrics list every supplier's documents without reading any row.
            models.Index(name="particulars_by_supplier", fields=["supplier", "document"]),
        ]

    def __str__(self) -> str:
        return f"Particulars of document {self.pk}"

    @property
    def day(self) -> date | None:
        return date.fromisoformat(self.issue_date) if self.issue_date else None

    @property
    def amount(self) -> Decimal | None:
        return Decimal(self.total) if self.total else None


class HoldPolicy(models.Model):
    """The holds that an admin has chosen for a type. A type without a row has none of them."""

    document_type = models.OneToOneField(DocumentType, on_delete=models.CASCADE, related_name="hold_policy")
    review_all = models.BooleanField(default=False)
    new_supplier = models.BooleanField(default=False)
    limit = models.DecimalField(max_digits=14, decimal_places=2, null=True, blank=True)

    def __str__(self) -> str:
        return str(self.document_type)
