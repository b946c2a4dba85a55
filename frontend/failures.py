"""Error pages. Under the API's prefix they are JSON in the API's shape."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from annotate.errors import explain_outage


def _is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def failure(request: HttpRequest, status: int, title: str, detail: str, code: str) -> HttpResponse:
    if _is_api(request):
        return JsonResponse({"code": code, "detail": detail}, status=status)
    context = {"title": title, "detail": detail}
    if status >= 500:  # the request's own context would need the database
        return HttpResponse(render_to_string("frontend/failure.html", context), status=status)
    return render(request, "frontend/failure.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = (
        "The request was malformed or too large, or came to an address that Termkin does not know. "
        "Behind a proxy, set TERMKIN_PUBLIC_URL."
    )
    return failure(request, 400, "Bad request", detail, "invalid")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return failure(request, 403, "Not allowed", str(exception) or "You may not do this.", "permission_denied")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = f"Go back, reload the page and send the form again. ({reason})"
    return failure(request, 403, "This form has expired", detail, "permission_denied")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "There is nothing at this address, or it belongs to a project of which you are not a member."
    return failure(request, 404, "Not found", detail, "not_found")


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if isinstance(error, OperationalError | InterfaceError | OSError):
        return failure(request, 503, "Termkin is unavailable", explain_outage(error), "unavailable")
    return failure(request, 500, "Something went wrong", "The server's log has the details.", "server_error")
