"""The root of `/api/v1/`. Each operation names what its caller must be able to do: `auth=TokenAuth(ability)`."""

from ninja import NinjaAPI, Swagger

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import requires
from reservo_site.accounts.tokens import TokenAuth

api = NinjaAPI(
    title="Reservo Review",
    version="1",
    urls_namespace="api",
    auth=TokenAuth(Ability.ADMINISTER),
    # Its default would have the browser ask a public service to validate the schema.
    docs=Swagger(settings={"validatorUrl": None}),
    docs_decorator=requires(Ability.READ),
)
api.add_router("", "review.api.documents.router")
api.add_router("/findings", "review.findings.api.router")
api.add_router("/metrics", "review.metrics.api.router")
