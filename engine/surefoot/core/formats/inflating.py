"""A zlib or gzip file, unpacked only as it is read."""

import io
import zlib
from typing import IO, Any

_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS
_CHUNK_BYTES = 2**16


def inflated(file: IO[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Inflating(file), _CHUNK_BYTES)


class _Inflating(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._inflater = file, zlib.decompressobj(_ZLIB_OR_GZIP)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._inflater.eof:
            packed = self._inflater.unconsumed_tail or self._file.read(_CHUNK_BYTES)
            content = self._inflater.decompress(packed, len(buffer))
            if content or not packed:
                buffer[: len(content)] = content
                return len(content)
        return 0
