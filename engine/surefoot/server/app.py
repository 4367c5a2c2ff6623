"""The engine's HTTP routes, which docs/engine.md describes. A client sends bytes, and can never name a file."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import BackgroundTasks, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.requests import ClientDisconnect

from ..core.errors import SurefootError
from ..core.formats.containers.archive import MOST_UNPACKED_BYTES
from ..core.protocol import MOST_VIDEO_BYTES, VIDEO_TOO_LARGE, JobStatus
from ..core.scene.limits import MOST_CHARACTERS
from ..core.version import VERSION
from .guard import AccessGuard
from .job import ServerJob
from .job_queue import JobQueue
from .orders import JobQuery

_CLIP_TOO_LARGE = f"The clip is over {MOST_UNPACKED_BYTES >> 20} MB. Cut it into parts."
_LONGEST_WAIT_SECONDS = 10
_CHUNK_BYTES = 2**20


def create_app(token: str, queue: JobQueue) -> FastAPI:
    """Every route is a coroutine, so that the queue and its store are used only from the event loop's thread."""
    store, patience = queue.store, queue.store.limits.patience_seconds

    async def require_job(job_id: str) -> ServerJob:
        if job := store.find(job_id):
            return job
        raise HTTPException(404, "The engine no longer has this job: it restarted, or lost touch. Restore again.")

    app = FastAPI(openapi_url=None, lifespan=queue.run_in_background)
    app.add_middleware(AccessGuard, token=token)

    @app.exception_handler(SurefootError)
    async def refuse(request: Request, error: SurefootError) -> Response:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    async def refuse_parameter(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return JSONResponse({"detail": f"{fault['loc'][-1]}: {fault['msg']}. Mend that setting."}, 422)

    @app.get("/health")
    async def get_health() -> dict[str, str | int]:
        return {"version": VERSION, "jobs": len(list(store)), "stored_bytes": store.stored_bytes}

    @app.put("/jobs/{job_id}/video", status_code=204)
    async def upload_video(
        job_id: str, request: Request, person: Annotated[int, Query(ge=1, le=MOST_CHARACTERS)] = 1
    ) -> None:
        with store.open_upload(job_id, _read_content_length(request, MOST_VIDEO_BYTES, VIDEO_TOO_LARGE)) as job:
            job.videos[person] = job.folder / f"video{person}"
            await _receive_body(request, job, job.videos[person], patience)

    @app.put("/jobs/{job_id}", status_code=201)
    async def submit_job(job_id: str, request: Request, query: Annotated[JobQuery, Query()]) -> JobStatus:
        with store.open_upload(job_id, _read_content_length(request, MOST_UNPACKED_BYTES, _CLIP_TOO_LARGE)) as job:
            job.query = query
            await _receive_body(request, job, job.order_path, patience)
            await queue.submit(job)
        return queue.get_status(job)

    @app.get("/jobs/{job_id}")
    async def get_status(
        job_id: str,
        job: Annotated[ServerJob, Depends(require_job)],
        wait: Annotated[float, Query(ge=0, le=_LONGEST_WAIT_SECONDS)] = 0,
    ) -> JobStatus:
        with suppress(TimeoutError):
            await asyncio.wait_for(job.ended.wait(), min(wait, patience / 2))  # a waiting client must not seem silent
        return queue.get_status(job if not job.cancelled else await require_job(job_id))

    @app.post("/jobs/{job_id}/enough", status_code=204)
    async def finish_early(job: Annotated[ServerJob, Depends(require_job)]) -> None:
        job.has_enough = True

    @app.get("/jobs/{job_id}/preview")
    async def get_preview(job: Annotated[ServerJob, Depends(require_job)]) -> Response:
        if (content := await queue.pack_preview(job)) is None:
            raise HTTPException(409, "The job has no preview now. Ask while its status says has_preview.")
        return Response(content, media_type="application/octet-stream")

    @app.get("/jobs/{job_id}/result")
    async def get_result(job: Annotated[ServerJob, Depends(require_job)], afterwards: BackgroundTasks) -> Response:
        if job.status.state != "done":
            raise HTTPException(409, job.status.error or "The job has not finished. Ask again when it is done.")
        file = job.result_path.open("rb")  # now, since a cancel may delete it at the next await
        afterwards.add_task(file.close)
        headers = {"Content-Length": str(job.stored_bytes), "Content-Type": "application/octet-stream"}
        return StreamingResponse(iter(lambda: file.read(_CHUNK_BYTES), b""), headers=headers)

    @app.delete("/jobs/{job_id}", status_code=204)
    async def cancel_job(job_id: str) -> None:
        store.drop(store.find(job_id))

    return app


def _read_content_length(request: Request, most_bytes: int, too_large_message: str) -> int:
    """Disk space is reserved before a body is read, so a body of unknown length is refused."""
    if "transfer-encoding" in request.headers or "content-length" not in request.headers:
        raise HTTPException(411, "The body's length is not given. Send it with Content-Length, and not in chunks.")
    if (size := int(request.headers["content-length"])) > most_bytes:
        raise HTTPException(413, too_large_message)
    return size


async def _receive_body(request: Request, job: ServerJob, path: Path, patience_seconds: float) -> None:
    """Write the body to `path`. It needs no counting: the HTTP parser gives exactly the declared length, or fails."""
    chunks = request.stream()
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with path.open("wb") as file:
            while chunk := await asyncio.wait_for(anext(chunks, b""), patience_seconds):
                if job.cancelled:
                    raise HTTPException(409, "The job was cancelled while it was being sent.")
                job.mark_client_seen()
                file.write(chunk)
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, "The upload stopped short. Check the connection, and restore again.") from error
    except OSError as error:
        raise HTTPException(507, f"The engine cannot store the job ({error.strerror}). Free some space.") from error
