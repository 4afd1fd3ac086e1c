"""The root of `/api/v1/`. Each operation names what its caller must be able to do: `auth=TokenAuth(ability)`."""

from ninja import NinjaAPI

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import requires
from reservo_site.accounts.tokens import TokenAuth

api = NinjaAPI(
    title="Reservo Review",
    version="1",
    urls_namespace="api",
    auth=TokenAuth(Ability.ADMINISTER),
    docs_decorator=requires(Ability.READ),
)
api.add_router("/findings", "review.findings.api.router")
