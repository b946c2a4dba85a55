"""The OpenAPI schema. What every route shares is added here, so that none has to declare it."""

from typing import Any

from django.urls import get_script_prefix, path
from drf_spectacular import openapi
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.api.base import ProjectRoute, Route
from annotate.api.errors import ErrorSerializer

_FAILURES = {
    "4XX": "The request was refused. `detail` names the cause.",
    "503": "The database or the disk is unavailable. Try again.",
}


class AutoSchema(openapi.AutoSchema):
    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.split(".")[2].replace("_", " ")]

    def get_summary(self) -> str:
        return " ".join(self.get_description().split()).split(". ")[0].removesuffix(".")

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        for code, description in _FAILURES.items():
            failure = self._get_response_for_code(OpenApiResponse(ErrorSerializer, description), code)
            operation["responses"].setdefault(code, failure)
        if isinstance(self.view, ProjectRoute):
            roles = ", ".join(sorted(self.view.roles_for(self.method)))
            operation["description"] = f"{operation.get('description', '')}\n\nRoles: {roles}.".lstrip()
        return operation


class Schema(Route):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        from drf_spectacular.generators import SchemaGenerator

        schema = SchemaGenerator().get_schema(public=True)
        return Response({**schema, "servers": [{"url": get_script_prefix().rstrip("/") or "/"}]})


urlpatterns = [path("schema/", Schema.as_view(), name="schema")]
