from collections.abc import Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from frontend.failures import failure

_LARGEST_ID = 2**63 - 1


class RefuseUnstorableValues(MiddlewareMixin):
    """No row can match these, and a database answers them with an error instead of with no rows."""

    def process_view(
        self, request: HttpRequest, view: Any, args: Any, kwargs: Mapping[str, Any]
    ) -> HttpResponse | None:
        if any(isinstance(value, int) and value > _LARGEST_ID for value in kwargs.values()):
            raise Http404
        if "%00" in request.get_full_path():
            return failure(request, 400, "Bad request", "The address holds a null character.", "invalid")
        return None
