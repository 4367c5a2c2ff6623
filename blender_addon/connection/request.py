"""One HTTP request to the engine that never keeps Blender waiting.

Threads can crash Blender and `http.client` blocks, so this drives a non-blocking socket. No proxy is ever consulted.
"""

import io
import json
import select
import socket
import time
from typing import BinaryIO

from ..core.errors import SurefootError
from ..core.protocol import HOST

_CONNECT_SECONDS = 2.0
_WAIT_SECONDS = 0.01
"""The longest that one poll waits for the engine."""
_CHUNK_BYTES = 2**20


class EngineRequest:
    """Raises `OSError` when the connection fails, and `SurefootError` when the engine refuses."""

    def __init__(self, port: int, token: str, method: str, target: str, body: BinaryIO) -> None:
        """`body` is read a little at a time, so a video need not fit in memory."""
        length = body.seek(0, io.SEEK_END)
        body.seek(0)
        # In HTTP/1.0 a reply is never chunked, and ends when the connection does.
        head = f"{method} {target} HTTP/1.0\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n"
        self._source, self._unsent, self._received = body, memoryview(head.encode()), bytearray()
        self._socket = socket.create_connection((HOST, port), _CONNECT_SECONDS)
        self._socket.setblocking(False)

    def poll(self) -> bytes | None:
        """The reply's body, once all of it is there."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            wait = deadline - time.monotonic()
            sending = [self._socket] if self._unsent else []
            readable, writable, _ = select.select([self._socket], sending, [], max(wait, 0))
            if readable:
                chunk = self._socket.recv(_CHUNK_BYTES)
                if not chunk:
                    self.close()
                    return self._body()
                self._received += chunk
            elif writable:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
                self._unsent = self._unsent or memoryview(self._source.read(_CHUNK_BYTES))
            if wait <= 0:
                return None

    def close(self) -> None:
        self._socket.close()

    def _body(self) -> bytes:
        head, complete, body = bytes(self._received).partition(b"\r\n\r\n")
        status, *headers = head.decode("latin-1").lower().split("\r\n")
        length = dict(header.partition(": ")[::2] for header in headers).get("content-length", 0)
        if not complete or len(body) < int(length):
            raise ConnectionError("the reply was cut short")
        code = int(status.split()[1])
        if code >= 500:
            raise SurefootError("The engine failed. Please report this with the engine's log.")
        if code >= 400:
            raise SurefootError(str(json.loads(body)["detail"]))
        return body
