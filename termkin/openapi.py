"""How the OpenAPI schema is generated."""

SPECTACULAR_SETTINGS = {
    "TITLE": "Termkin",
    "VERSION": "1",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "REDOC_DIST": "SIDECAR",
}
