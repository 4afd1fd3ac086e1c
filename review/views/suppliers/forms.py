"""The services check what is typed. These forms give it labels, and keep it when it is refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reservo_site.core.messages import Problem
from review.extraction.corrections.parse_input import CannotRead, from_person
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.text.conventions import Conventions

LIMIT = Field(name="limit", kind=Kind.MONEY)
HIGHEST_LIMIT = Decimal(10) ** 12


@contextmanager
def refusal_shown_in(form: forms.Form) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        form.add_error(None, problem.message.render(gettext))


class Lines(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2})

    def clean(self, value: object) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class NewCompanyForm(forms.Form):
    name = forms.CharField(label=_("Name"), help_text=_("As suppliers print it on their invoices."))
    tax_id = forms.CharField(label=_("Tax ID"), required=False)


class CompanyForm(forms.Form):
    names = Lines(label=_("Names"), help_text=_("One on each line. The first is the one shown."))
    tax_id = forms.CharField(label=_("Tax ID"), required=False)


class SupplierForm(forms.Form):
    names = Lines(label=_("Names"), help_text=_("One on each line. The first is the one shown."))
    tax_ids = Lines(label=_("Tax IDs"), required=False)
    code = forms.CharField(label=_("Code in the accounts"), required=False)


class AccountForm(forms.Form):
    account = forms.CharField(label=_("IBAN"))
    reason = forms.CharField(label=_("How was it confirmed?"))


class PolicyForm(forms.Form):
    review_all = forms.BooleanField(label=_("Every document"), required=False)
    new_supplier = forms.BooleanField(label=_("Each new supplier's first document"), required=False)
    limit = forms.CharField(
        label=_("Totals over"),
        help_text=_("In each document's own currency. Leave it empty for no limit."),
        required=False,
        max_length=30,
        widget=forms.TextInput(attrs={"inputmode": "decimal"}),
    )

    def clean_limit(self) -> Decimal | None:
        """Read like an amount on the review screen, so that 10.000 is never taken for ten."""
        try:
            amount = from_person(LIMIT, self.cleaned_data["limit"], Conventions())
        except CannotRead as problem:
            raise forms.ValidationError(problem.message.render(gettext)) from None
        if amount is None:
            return None
        limit = Decimal(str(amount))
        if not 0 <= limit < HIGHEST_LIMIT or limit != round(limit, 2):
            raise forms.ValidationError(gettext("Give an amount of zero or more, with two decimals at most."))
        return limit
