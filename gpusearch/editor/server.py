"""Puts the editor on a port of this machine."""

import os
import socket
from typing import Any

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from gpusearch.editor.app import create_app
from gpusearch.editor.given import Given
from gpusearch.editor.table import table
from gpusearch.errors import GpusearchError

LOOPBACK = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """A drag makes dozens of requests, and the terminal is for the address."""


def listen(given: Given, port: int = 0) -> BaseWSGIServer:
    """A server that is ready to `serve_forever`. Port 0 takes a free one."""
    table(given.games[0].rules)  # so that a game which cannot be drawn is refused in the terminal
    try:
        # Werkzeug would end the process if it could not bind the port itself.
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise GpusearchError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another "
            "--port, or leave it out."
        ) from None
    with listener:
        app, fd = create_app(given), listener.fileno()
        return make_server(LOOPBACK, port, app, True, request_handler=_QuietHandler, fd=fd)


def address(server: BaseWSGIServer) -> str:
    return f"http://{LOOPBACK}:{server.port}/"
