"""One GET request, to an address that the caller has approved, within limits of size and time."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from mining.documents.errors import Skipped
from mining.documents.page import MAX_DOCUMENT_BYTES, TOO_LARGE
from mining.documents.web.guard import Resolver

USER_AGENT = "Termkin"
_PORTS = {"http": 80, "https": 443}
#: The causes that may pass, and so are not remembered for long.
UNREACHABLE, TOO_SLOW = "unreachable", "too slow"


@dataclass(frozen=True)
class Url:
    scheme: str
    host: str
    port: int
    target: str

    @classmethod
    def parse(cls, text: str) -> "Url":
        try:
            parts = urlsplit(safe_url_string(text))
            if parts.scheme not in _PORTS or not parts.hostname or parts.username is not None:
                raise ValueError(text)
            target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            return cls(parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme], target)
        except ValueError:
            raise Skipped("not a plain http or https address") from None

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}{self.target}"


@dataclass(frozen=True)
class Response:
    status: int
    content_type: str
    location: str
    body: bytes


def get(
    url: Url, resolve: Resolver, seconds: float, wanted: Callable[[str], bool] = lambda content_type: True
) -> Response:
    """Follows no redirect. The body is read only if the status is 200 and its type is `wanted`."""
    deadline = time.monotonic() + seconds
    try:
        with _connect(url, resolve(url.host, url.port), deadline) as connection:
            connection.request("GET", url.target, headers={"Host": url.authority, "User-Agent": USER_AGENT})
            with connection.getresponse() as response:
                content_type, body = response.getheader("Content-Type", ""), b""
                if response.status == 200 and wanted(content_type):
                    if (response.length or 0) > MAX_DOCUMENT_BYTES:
                        raise Skipped(TOO_LARGE)
                    body = response.read(MAX_DOCUMENT_BYTES + 1)
                    if len(body) > MAX_DOCUMENT_BYTES:
                        raise Skipped(TOO_LARGE)
                if (body and response.length) or time.monotonic() >= deadline:
                    raise HTTPException("The answer was cut short.")
                return Response(response.status, content_type, response.getheader("Location", ""), body)
    except (OSError, HTTPException, ValueError) as error:
        raise Skipped(TOO_SLOW if time.monotonic() >= deadline else UNREACHABLE) from error


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


@contextmanager
def _connect(url: Url, addresses: list[str], deadline: float) -> Iterator[HTTPConnection]:
    connection = HTTPConnection(url.host, url.port)
    connection.sock = _first_to_answer(addresses, url.port, deadline)
    # A socket's timeout starts again with each byte, so a server could drip bytes for ever.
    with connection.sock.dup() as line:
        watchdog = threading.Timer(deadline - time.monotonic(), _hang_up, [line])
        watchdog.start()
        try:
            connection.sock.settimeout(None)
            if url.scheme == "https":
                connection.sock = _tls().wrap_socket(connection.sock, server_hostname=url.host)
            yield connection
        finally:
            watchdog.cancel()
            watchdog.join()
            connection.close()


def _first_to_answer(addresses: list[str], port: int, deadline: float) -> socket.socket:
    for tried, address in enumerate(addresses):
        share = (deadline - time.monotonic()) / (len(addresses) - tried)
        with suppress(OSError):
            return socket.create_connection((address, port), share)
    raise ConnectionError


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
