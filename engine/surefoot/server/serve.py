"""The engine as a process."""

import os
import secrets
import socket
import threading
from pathlib import Path

import uvicorn

from ..core.errors import SurefootError
from ..core.protocol import HOST, LISTENING, TOKEN_VARIABLE
from .app import create_app
from .jobs import Jobs


def serve(port: int = 0, until_stdin_closes: bool = False, sam_checkpoint: Path | None = None) -> None:
    """Take jobs on loopback until stopped. Port 0 is any free one."""
    if until_stdin_closes:
        _end_with_stdin()
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise SurefootError(f"Cannot listen on port {port} ({error.strerror}). Choose another.") from error
    token = os.environ.get(TOKEN_VARIABLE)
    if not token:
        token = secrets.token_urlsafe()
        print(f"Token: {token}")
    jobs = Jobs()
    server = uvicorn.Server(uvicorn.Config(create_app(token, jobs, sam_checkpoint), log_level="warning", ws="none"))
    print(f"{LISTENING}{listener.getsockname()[1]}", flush=True)
    jobs.warm_up()
    try:
        server.run([listener])
    finally:
        jobs.close()


def _end_with_stdin() -> None:
    """The system closes a parent's end of the pipe however the parent dies."""
    # On Windows a pending read of descriptor 0 blocks the loading of scipy's libraries, so a copy is watched.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        while os.read(pipe, 1024):
            pass
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
