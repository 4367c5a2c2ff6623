"""Starts the engine: its socket, its token, its temporary folder and the HTTP server."""

import math
import os
import secrets
import socket
from pathlib import Path

import uvicorn
from platformdirs import user_config_path

from ..core.errors import SurefootError
from ..core.protocol import HOST, LISTENING, TOKEN_VARIABLE, VERSION_HEADER, is_token, read_token, write_token
from ..core.version import VERSION
from .app import create_app
from .job_queue import JobQueue
from .lifetime import EngineLifetime
from .store import JobStore, StoreLimits
from .work import list_warm_ups


def serve(
    port: int, patience_seconds: float, sam_checkpoint: Path | None, until_stdin_closes: bool, log: Path | None
) -> None:
    """Serve on the loopback interface until stopped. Port 0 takes any free port."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise SurefootError(f"Cannot listen on port {port} ({cause}). Choose another with --port.") from error
    port, token = listener.getsockname()[1], _load_token()
    lifetime = EngineLifetime(port)
    if until_stdin_closes:
        lifetime.end_with_stdin(log)
    # An engine that watches its parent ends with it, so a silent parent is only busy and its jobs never expire.
    kept_seconds = math.inf if until_stdin_closes else max(StoreLimits.kept_seconds, patience_seconds)
    limits = StoreLimits(patience_seconds=patience_seconds, kept_seconds=kept_seconds)
    config = uvicorn.Config(
        create_app(token, JobQueue(JobStore(lifetime.folder, limits, sam_checkpoint), list_warm_ups())),
        log_level="warning",
        ws="none",
        proxy_headers=False,
        server_header=False,
        headers=[(VERSION_HEADER, VERSION)],
        timeout_graceful_shutdown=1,
    )
    print(f"{LISTENING}{port}", flush=True)
    try:
        uvicorn.Server(config).run([listener])
    finally:
        lifetime.remove_files()


def _load_token() -> str:
    """From the environment, or else from its file, which is made if needed. It is never printed, as logs keep that."""
    token, source = os.environ.pop(TOKEN_VARIABLE, ""), TOKEN_VARIABLE
    if not token:
        path = user_config_path("surefoot", appauthor=False) / "token"
        token, source = read_token(path), str(path)
        if not token:
            write_token(path, token := secrets.token_urlsafe())
        print(f"The token is in {path}")
    if not is_token(token):
        raise SurefootError(f"The token in {source} holds spaces or letters beyond ASCII. Remove it, to get a new one.")
    return token
