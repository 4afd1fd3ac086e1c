"""A service's refusal as an HTTP answer, with its stable code."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import JsonResponse

from reservo_site.core.messages import Problem

# Any other code is a fault of the request itself.
STATUSES = {
    **dict.fromkeys(
        ("held", "stale", "not_open", "not_decided", "open_errors", "no_such_error", "busy", "decided"), 409
    ),
    "forbidden": 403,
    "gone": 404,
    "storage": 507,
}


def with_refusals(operation: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(operation)
    def answer(*args: Any, **kwargs: Any) -> Any:
        try:
            return operation(*args, **kwargs)
        except Problem as problem:
            return JsonResponse({"code": problem.code, "detail": str(problem)}, status=STATUSES.get(problem.code, 422))

    return answer
