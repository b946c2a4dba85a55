"""How the OpenAPI schema is generated."""

SPECTACULAR_SETTINGS = {
    "TITLE": "Termkin API",
    "VERSION": "1",
    "DESCRIPTION": """\
Send `Authorization: Token …`, or use a browser login.

- Lists are pages: `{"results": […], "next": URL or null, "previous": URL or null}`.
- Every error is `{"code": …, "detail": …}`, with `"fields"` when particular fields are at fault.
- Long work answers 202 with a job. Ask for that job until its state is `done` or `failed`.
""",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    # Requests and responses differ: a file is uploaded as bytes, and a response has ids.
    "COMPONENT_SPLIT_REQUEST": True,
    # Without the hook that names enums, two fields called `format` or `state` cannot clash.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}
