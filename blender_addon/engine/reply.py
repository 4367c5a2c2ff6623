"""Parses the engine's HTTP reply as it arrives. It is not trusted: any program may be listening on the port."""

import json
import re

from ..core.errors import SurefootError
from ..core.formats.containers.archive import MOST_UNPACKED_BYTES
from ..core.protocol import VERSION_HEADER, check_versions
from ..core.version import VERSION

_MOST_HEAD_BYTES = 2**14
_MOST_DETAIL_CHARACTERS = 500
_NO_ENGINE = "What answers at the engine's address is not a Surefoot engine. Check the port in the preferences."


class EngineReply:
    """`wants_body` turns True at "100 Continue", and `code` is 0 until the final status has arrived."""

    def __init__(self) -> None:
        self.wants_body, self.code = False, 0
        self._received, self._length = bytearray(), 0

    def add(self, chunk: bytes) -> None:
        self._received += chunk
        while not self.code and b"\r\n\r\n" in self._received:
            head, _, self._received = self._received.partition(b"\r\n\r\n")
            self._read_head(head.decode("latin-1"))
        if not self.code and (len(self._received) > _MOST_HEAD_BYTES or not b"HTTP/".startswith(self._received[:5])):
            raise SurefootError(_NO_ENGINE)

    @property
    def share(self) -> float:
        """The fraction of the body that has arrived."""
        return min(len(self._received) / self._length, 1.0) if self._length else float(bool(self.code))

    def body(self) -> bytes:
        """The body. If the status is an error, raises `SurefootError` with the engine's message."""
        if self.code < 300:
            return bytes(self._received)
        try:
            detail = " ".join(json.loads(self._received)["detail"].split())
        except (ValueError, LookupError, TypeError, AttributeError):
            detail = "The engine failed. Please report this with the engine's log."
        raise SurefootError(detail[:_MOST_DETAIL_CHARACTERS])

    def _read_head(self, head: str) -> None:
        status = re.match(r"HTTP/1\.[01] ([1-5]\d\d)", head)
        if status and status[1] == "100":
            self.wants_body = True
            return
        version = re.search(rf"(?im)^{VERSION_HEADER}: *([\w.+]{{1,40}})", head)
        length = re.search(r"(?im)^content-length: *(\d{1,20})", head)
        self._length = int(length[1]) if length else 0
        if not (status and version) or self._length > MOST_UNPACKED_BYTES:
            raise SurefootError(_NO_ENGINE)
        check_versions(VERSION, version[1])
        self.code = int(status[1])
