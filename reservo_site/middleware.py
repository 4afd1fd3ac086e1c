from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

# Plotly and the evidence highlights need inline styles. Nothing needs inline scripts or eval.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponse]


def safe_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        # No proxy may keep a page or an export.
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware
