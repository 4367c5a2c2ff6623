"""One HTTP request to the engine that never keeps Blender waiting.

Threads can crash Blender and `http.client` blocks, so this drives a non-blocking socket. No proxy is ever consulted.
"""

import io
import selectors
import socket
import time
from typing import BinaryIO

from ..core.errors import SurefootError
from ..core.protocol import HOST, VERSION_HEADER
from ..core.version import VERSION
from .reply import EngineReply

_CONNECT_SECONDS = 0.05
"""On loopback the system accepts at once. Windows is slow to refuse, so a timeout counts as a refusal."""
_TURN_SECONDS = 0.01
"""The longest that one poll works or waits."""
_CHUNK_BYTES = 2**20
_SEND_BUFFER_BYTES = 2**18
"""A larger send buffer takes so long to drain into a slow link that the link seems dead."""
_MOST_BUFFERED_BYTES, _SLOWEST_BYTES_A_SECOND = 2**23, 2**15
"""They extend the timeout after an upload, which may still be in a tunnel's buffers."""


class EngineRequest:
    """Raises `OSError` when the connection fails or falls silent, and `SurefootError` when the engine refuses."""

    def __init__(
        self, port: int, token: str, method: str, target: str, body: BinaryIO | None = None, patience: float = 120
    ) -> None:
        """`body` is read a little at a time, so a video need not fit in memory. `patience` is in seconds."""
        self._source = body or io.BytesIO()
        self._length, self._sent = self._source.seek(0, io.SEEK_END), 0
        self._source.seek(0)
        headers = {"Host": f"{HOST}:{port}", "Authorization": f"Bearer {token}", VERSION_HEADER: VERSION}
        # No "Connection: close": an engine that hung up in the middle of an upload would reset its own refusal.
        headers["Content-Length"] = str(self._length)
        if self._length:  # a busy engine then says so before the upload, not after it
            headers["Expect"] = "100-continue"
        lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
        self._unsent, self._reply = memoryview(b""), EngineReply()
        self._patience, self._moved_at = patience, time.monotonic()
        try:
            self._socket = socket.create_connection((HOST, port), _CONNECT_SECONDS)
        except TimeoutError as error:
            raise ConnectionRefusedError("Connection refused") from error
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        self._socket.sendall("\r\n".join(lines).encode())
        self._socket.setblocking(False)

    @property
    def share(self) -> float:
        """The fraction of the upload that has been sent or, without an upload, of the reply that has arrived."""
        return self._sent / self._length if self._length else self._reply.share

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._moved_at

    def poll(self) -> bytes | None:
        """Sends and receives for a moment. Returns the reply's body once all of it has arrived."""
        deadline = time.monotonic() + _TURN_SECONDS
        while ready := self._ready(min(deadline, self._moved_at + _TURN_SECONDS) - time.monotonic()):
            self._moved_at = time.monotonic()
            if ready & selectors.EVENT_READ:
                self._receive()
            else:
                self._send()
            if self._reply.share == 1:
                return self._reply.body()
            if time.monotonic() > deadline:
                return None
        buffered = min(self._sent, _MOST_BUFFERED_BYTES) if self._sent == self._length else 0
        if self.silent_seconds > self._patience + buffered / _SLOWEST_BYTES_A_SECOND:
            raise TimeoutError(f"silent for {self.silent_seconds:.0f} s")
        return None

    def close(self) -> None:
        self._socket.close()

    def _ready(self, seconds: float) -> int:
        sending = self._reply.wants_body and not self._reply.code and self._sent < self._length
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ | (selectors.EVENT_WRITE if sending else 0))
            return sum(events for _, events in selector.select(seconds))

    def _receive(self) -> None:
        if not (chunk := self._socket.recv(_CHUNK_BYTES)):
            raise ConnectionError("the connection was closed")
        self._reply.add(chunk)

    def _send(self) -> None:
        self._unsent = self._unsent or memoryview(self._source.read(min(_CHUNK_BYTES, self._length - self._sent)))
        if not self._unsent:
            raise SurefootError("The video was changed while it was being sent. Restore again.")
        count = self._socket.send(self._unsent)
        self._unsent, self._sent = self._unsent[count:], self._sent + count
