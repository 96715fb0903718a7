"""Keeps others out. Any account on the machine, and any page in the user's browser, can reach a loopback port."""

import hashlib
import hmac
import os
import re
import secrets
from pathlib import Path

from platformdirs import user_state_path
from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facenamer.errors import InputError
from facenamer.support.files import atomic

LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # any port, for SSH tunnels
RESPONSE_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
KEY_BYTES = 32


def token_for(run_folder: Path) -> str:
    """The same at each start, so that an open page recovers. Its key is the user's, since a run's folder travels."""
    key_file = user_state_path("facenamer", appauthor=False) / "review.key"
    try:
        if not key_file.exists():
            with atomic(key_file) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_bytes(secrets.token_bytes(KEY_BYTES))
        key = key_file.read_bytes()
    except OSError as error:
        raise InputError(f"{key_file}: {error.strerror}; set XDG_STATE_HOME to a folder of your own") from error
    if len(key) != KEY_BYTES:
        raise InputError(f"{key_file}: is damaged; delete it, and a new key is made")
    return hmac.new(key, os.fsencode(run_folder.resolve()), hashlib.sha256).hexdigest()[:48]


def is_own_request(method: str, path: str, headers: Headers) -> bool:
    host = headers.get("host", "").lower()
    if not LOOPBACK.fullmatch(host) or headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return False
    is_link_to_page = (method, path, headers.get("sec-fetch-dest")) == ("GET", "/", "document")
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link_to_page:
        return False
    # Another site's form cannot send this type, and its scripts may not without our consent.
    return method in ("GET", "HEAD") or headers.get("content-type", "").startswith("application/json")


class OwnPageOnly:
    """The token is in every address and in no cookie, because a browser sends cookies to every port of a host."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(RESPONSE_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str:
        if not is_own_request(scope["method"], scope["path"], Headers(scope=scope)):
            return "facenamer review answers only its own page, at 127.0.0.1 or localhost."
        given = QueryParams(scope["query_string"]).get("token", "")
        if not hmac.compare_digest(given.encode(), self.token.encode()):
            return "Open the whole address that facenamer review printed, with its token."
        return ""
