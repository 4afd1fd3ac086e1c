"""The root of `/api/v1/`. Each operation names what its caller must be able to do: `auth=TokenAuth(ability)`."""

from django.http import Http404, HttpRequest, JsonResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import requires
from reservo_site.accounts.tokens import TokenAuth
from reservo_site.api_errors import DETAILS, refusal

api = NinjaAPI(
    title="Reservo Review",
    version="1",
    description="Every request needs `Authorization: Bearer TOKEN`. An admin creates tokens under Settings.",
    urls_namespace="api",
    auth=TokenAuth(Ability.ADMINISTER),
    # Its default would have the browser ask a public service to validate the schema.
    docs=Swagger(settings={"validatorUrl": None, "deepLinking": False, "defaultModelsExpandDepth": -1}),
    docs_decorator=requires(Ability.READ),
)
api.add_router("", "review.api.documents.router")
api.add_router("/findings", "review.findings.api.router")
api.add_router("/metrics", "review.metrics.api.router")


@api.exception_handler(HttpError)
def refused(request: HttpRequest, error: HttpError) -> JsonResponse:
    return refusal(error.status_code, str(error))


@api.exception_handler(AuthenticationError)
def unauthorized(request: HttpRequest, error: AuthenticationError) -> JsonResponse:
    response = refusal(401, "Send a token that has not been revoked, in the header `Authorization: Bearer TOKEN`.")
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> JsonResponse:
    return refusal(404, DETAILS[404])


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> JsonResponse:
    details = []
    for fault in error.errors:
        place = ".".join(map(str, fault["loc"]))
        details.append(f"{place}: {fault['msg']}")
    return refusal(422, "; ".join(details))
