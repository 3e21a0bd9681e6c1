"""One HTTP request, with its reply as data or as an exception."""

import json
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from .errors import SdpConnectionError, SdpError, SdpStateError, SdpValidationError

Row = dict[str, Any]

# Longer than the server lets a query run, so that its own error arrives.
_REQUEST_SECONDS = 60
_ERRORS: dict[int, type[SdpError]] = {
    400: SdpValidationError,
    409: SdpStateError,
    422: SdpValidationError,
}


class Transport:
    """Uses no proxy and follows no redirect, so the token reaches only the server named."""

    def __init__(self, base_url: str, token: str | None) -> None:
        self._url = urlsplit(base_url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"expected a URL such as http://127.0.0.1:8000, not {base_url!r}")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def get(self, path: str, **query: object) -> Any:
        return self.reply("GET", path, query).get("data")

    def post(self, path: str, **body: object) -> Any:
        return self.reply("POST", path, body=body).get("data")

    def reply(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: Mapping[str, object] | None = None,
    ) -> Row:
        """The whole envelope. Parameters that are None are left out."""
        reply = _json_object(self.send(method, path, query, body))
        if reply is None:
            raise SdpError(f"{self._url.geturl()} did not answer {path} with a JSON object")
        return reply

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: Mapping[str, object] | None = None,
    ) -> bytes:
        target = self._url.path.rstrip("/") + path
        if query:
            target += "?" + urlencode(_given(query))
        headers, content = dict(self._headers), None
        if body is not None:
            headers["Content-Type"] = "application/json"
            content = json.dumps(_given(body)).encode()
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        connection = kind(self._url.netloc, timeout=_REQUEST_SECONDS)
        try:
            connection.request(method, target, content, headers)
            response = connection.getresponse()
            content = response.read()
        except (OSError, HTTPException) as error:
            raise SdpConnectionError(f"cannot reach {self._url.geturl()}: {error}") from error
        finally:
            connection.close()
        if response.status >= 300:
            reply = _json_object(content) or {}
            cause = reply.get("error") or reply.get("detail") or response.reason
            raise _ERRORS.get(response.status, SdpError)(str(cause), response.status)
        return content


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _json_object(content: bytes) -> Row | None:
    try:
        value = json.loads(content)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
