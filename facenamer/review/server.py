"""Serving the review on this machine's loopback address, and on no other."""

import socket
from types import FrameType

import uvicorn

from facenamer.errors import InputError
from facenamer.review.app import make_app
from facenamer.review.guard import token_for
from facenamer.review.live import LiveRun

HOST = "127.0.0.1"
USUAL_PORT = 8731


def listen(port: int | None = None) -> socket.socket:
    """A socket on `port`; without one, on the usual port or, if that is taken, on any."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise InputError(f"port={port}: cannot be used ({error.strerror}); port=0 takes any free one") from error


class ReviewServer(uvicorn.Server):
    """`run([socket])` serves until an interrupt or `stop()`."""

    def __init__(self, live: LiveRun) -> None:
        self.live = live
        self.token = token_for(live.folder)
        config = uvicorn.Config(
            make_app(live, self.token),
            log_config=None,
            log_level="critical",
            proxy_headers=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)

    def address(self, listening: socket.socket) -> str:
        return f"http://{HOST}:{listening.getsockname()[1]}/?token={self.token}"

    def stop(self) -> None:
        self.should_exit = True

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.stop()  # uvicorn's own raises the signal again, which would end the process before the run is written

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.live.close()
        await super().shutdown(sockets)
