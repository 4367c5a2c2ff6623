"""A request's body, written to a job's folder. A client sends bytes: it can never point the engine at a file."""

import asyncio
from pathlib import Path

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from .job import Job


def declared_size(request: Request, most: int, too_large: str) -> int:
    """Room is set aside before a body is read, so one of unknown length is refused."""
    if "transfer-encoding" in request.headers or "content-length" not in request.headers:
        raise HTTPException(411, "The body's length is not given. Send it with Content-Length, and not in chunks.")
    if (size := int(request.headers["content-length"])) > most:
        raise HTTPException(413, too_large)
    return size


async def receive(request: Request, job: Job, path: Path, patience_seconds: float) -> None:
    """The HTTP parser hands over exactly the declared length, or fails."""
    chunks = request.stream()
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with path.open("wb") as file:
            while chunk := await asyncio.wait_for(anext(chunks, b""), patience_seconds):
                if job.cancelled:
                    raise HTTPException(409, "The job was cancelled while it was being sent.")
                job.hear()
                file.write(chunk)
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, "The upload stopped short. Check the connection, and restore again.") from error
    except OSError as error:
        raise HTTPException(507, f"The engine cannot store the job ({error.strerror}). Free some space.") from error
