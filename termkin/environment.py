"""Turns environment variables into the values that settings need."""

import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def data_folder() -> Path:
    return Path(os.environ.get("TERMKIN_HOME") or user_data_path("termkin")).expanduser().resolve()


def stored_secret(path: Path) -> str:
    """The key in `path`, generated on first use."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        # Linking is atomic and never overwrites, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


@dataclass(frozen=True)
class PublicUrl:
    """Where browsers reach the site."""

    origin: str
    host: str
    prefix: str

    @property
    def secure(self) -> bool:
        return self.origin.startswith("https://")

    @classmethod
    def parse(cls, url: str) -> "PublicUrl":
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
            raise ImproperlyConfigured(
                f"TERMKIN_PUBLIC_URL must look like https://example.org/termkin, not {url!r}."
            )
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        return cls(f"{parts.scheme}://{parts.netloc.lower()}", host, parts.path.rstrip("/"))
