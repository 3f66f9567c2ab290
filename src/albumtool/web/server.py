"""Running the page's server beside the command, on this computer alone."""

import socket
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.web.gate import LOOPBACK, Gate
from albumtool.web.page import Page


class Server:
    def __init__(self, gate: Gate, thread: threading.Thread) -> None:
        self._gate, self._thread = gate, thread
        self.address = gate.address

    def open_browser(self) -> None:
        # On a thread, since some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[self._gate.ticket()], daemon=True).start()

    def wait(self) -> None:
        """Until Ctrl-C. An interrupted join would mark the thread as finished (CPython 3.11)."""
        while self._thread.is_alive():
            time.sleep(0.5)
        raise AlbumtoolError("the page's server stopped; run the command again")


@contextmanager
def serving(page: Page, port: int) -> Iterator[Server]:
    """The server has a thread of its own, so that Ctrl-C reaches the reading of the album."""
    with _listening(port) as listener:
        gate = Gate(page.application(), listener.getsockname()[1])
        config = uvicorn.Config(
            gate,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield Server(gate, thread)
        except AlbumtoolError as error:
            page.end(str(error))
            raise
        finally:
            page.end()
            server.should_exit = True
            thread.join(30)  # a save that is under way may finish


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"--port must be from 1 to 65535, not {port}")
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (while")[0]
        raise AlbumtoolError(
            f"cannot listen on port {port}: {cause}. Leave out --port to get a free one"
        ) from error
