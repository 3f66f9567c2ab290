"""Who may reach the page: this computer's browser, with the token, from the page itself."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # or the browser would keep the photos on its disk
}


class Gate:
    def __init__(self, application: ASGIApp, port: int) -> None:
        self._application = application
        self._hosts = {f"{LOOPBACK}:{port}", f"localhost:{port}"}
        self._origin = f"http://{LOOPBACK}:{port}"
        self._token = secrets.token_urlsafe(24)
        self._ticket = ""
        self.address = f"{self._origin}/{self._token}/"

    def ticket(self) -> str:
        """An address that works once. Other users can read a browser's command line."""
        self._ticket = secrets.token_urlsafe(24)
        return f"{self._origin}/{self._ticket}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host = headers.get("host")
        is_own = host in self._hosts and headers.get("origin") in (None, f"http://{host}")
        given = scope["path"][1:].partition("/")[0].encode(errors="replace")
        answer: ASGIApp = PlainTextResponse("Use the address that albumtool printed.", 403)
        if is_own and secrets.compare_digest(given, self._token.encode()):
            answer, scope = self._application, {**scope, "root_path": f"/{self._token}"}
        elif is_own and self._ticket and secrets.compare_digest(given, self._ticket.encode()):
            answer, self._ticket = RedirectResponse(self.address, 303), ""
        await answer(scope, receive, send_guarded)
