"""Keeps other sites out. Any page in the user's browser can send requests to a loopback port."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # any port, for SSH tunnels
RESPONSE_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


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
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(RESPONSE_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        if scope["type"] == "http" and not is_own_request(scope["method"], scope["path"], Headers(scope=scope)):
            refusal = PlainTextResponse("facenamer review answers only its own page, at 127.0.0.1 or localhost.", 403)
            await refusal(scope, receive, send_with_headers)
        else:
            await self.app(scope, receive, send_with_headers)
