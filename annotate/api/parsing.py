import json
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework import exceptions, parsers
from rest_framework.utils.json import strict_constant


class JSONParser(parsers.JSONParser):
    """Adds the limits that the stock parser lacks: size and nesting."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        body = stream.read(limit + 1)
        if len(body) > limit:
            raise exceptions.ParseError(
                f"The JSON body is larger than {limit:,} bytes. Upload a file instead."
            )
        try:
            return json.loads(body, parse_constant=strict_constant)
        except RecursionError as error:
            raise exceptions.ParseError("The JSON body is nested too deeply.") from error
        except ValueError as error:
            raise exceptions.ParseError(f"The body is not JSON: {error}.") from error
