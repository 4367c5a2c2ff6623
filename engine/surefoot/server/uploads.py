"""Videos that wait for their jobs. A client sends the bytes: it can never point the engine at a file."""

import secrets
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.errors import SurefootError

_MOST_WAITING = 8
"""Jobs. The videos of the oldest that never came make room."""


class Uploads:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="surefoot-", ignore_cleanup_errors=True)
        self._waiting: dict[str, dict[int, Path]] = {}

    async def receive(self, job_id: str, chunks: AsyncIterator[bytes], person: int = 1) -> None:
        path = Path(self._folder.name, secrets.token_hex(8))
        try:
            path.parent.mkdir(mode=0o700, exist_ok=True)  # systems clear their temporary folders now and then
            with path.open("wb") as file:
                async for chunk in chunks:
                    file.write(chunk)
        except BaseException as error:
            path.unlink(missing_ok=True)
            if isinstance(error, OSError):
                raise SurefootError(
                    f"The engine cannot store the video ({error.strerror}). Free some space."
                ) from error
            raise
        videos = self.take(job_id)
        if person in videos:
            videos[person].unlink(missing_ok=True)
        self._waiting[job_id] = videos | {person: path}
        for oldest in list(self._waiting)[:-_MOST_WAITING]:
            self.drop(oldest)

    def __contains__(self, job_and_person: tuple[str, int]) -> bool:
        job_id, person = job_and_person
        return person in self._waiting.get(job_id, {})

    def take(self, job_id: str) -> dict[int, Path]:
        """By person, counting from 1. The files are then the caller's to delete."""
        return self._waiting.pop(job_id, {})

    def drop(self, job_id: str) -> None:
        for path in self.take(job_id).values():
            path.unlink(missing_ok=True)

    def close(self) -> None:
        self._folder.cleanup()
