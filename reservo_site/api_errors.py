"""Makes every error under `/api/v1/` the API's JSON, also those that arise before or outside an operation."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse

logger = logging.getLogger(__name__)
PREFIX = "/api/v1/"
# The reference is a page for people.
REFERENCE = "/api/v1/docs"
RETRY_SECONDS = 30
CODES = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    500: "internal",
    503: "unavailable",
}
DETAILS = {
    400: "The request is malformed, or names a host that RESERVO_URL does not allow.",
    404: "There is nothing at this address, or it has been deleted.",
    405: "This address does not take that method.",
    500: "The request stopped on an internal error. The log has the details.",
}


def refusal(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"code": CODES.get(status, "invalid"), "detail": detail}, status=status)


class JsonErrors:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        is_json = response.get("Content-Type", "").startswith("application/json")
        if response.status_code < 400 or is_json or not _is_api(request):
            return response
        refused = refusal(response.status_code, DETAILS.get(response.status_code, f"{response.reason_phrase}."))
        if "Allow" in response:
            refused["Allow"] = response["Allow"]
        return refused

    def process_exception(self, request: HttpRequest, error: Exception) -> JsonResponse | None:
        if not _is_api(request):
            return None
        if isinstance(error, RequestDataTooBig):
            limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20
            return refusal(413, f"The body is larger than the limit of {limit:g} MB, which does not count files.")
        if isinstance(error, TooManyFieldsSent | TooManyFilesSent):
            fields, files = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS, settings.DATA_UPLOAD_MAX_NUMBER_FILES
            return refusal(413, f"A request may have {fields} fields and {files} files at most.")
        if isinstance(error, OperationalError | InterfaceError):
            logger.error("The database is unavailable", exc_info=error)
            refused = refusal(503, "The database is busy or cannot be reached. Try again later.")
            refused["Retry-After"] = str(RETRY_SECONDS)
            return refused
        return None


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith(PREFIX) and request.path != REFERENCE
