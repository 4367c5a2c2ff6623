"""The engine's HTTP routes; docs/engine.md describes them."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import BackgroundTasks, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse

from ..core.drop.scene import MOST_CHARACTERS
from ..core.errors import SurefootError
from ..core.formats.archive import MOST_UNPACKED_BYTES
from ..core.protocol import MOST_VIDEO_BYTES, VIDEO_TOO_LARGE, JobStatus
from ..core.version import VERSION
from .guard import Guard
from .job import Job
from .jobs import Jobs
from .orders import SharedChoices
from .uploads import declared_size, receive

_CLIP_TOO_LARGE = f"The clip is over {MOST_UNPACKED_BYTES >> 20} MB. Cut it into parts."
_LONGEST_WAIT_SECONDS = 10
_CHUNK_BYTES = 2**20


def create_app(token: str, jobs: Jobs) -> FastAPI:
    """Every route is a coroutine, which keeps `jobs` on the event loop's thread."""
    store, patience = jobs.store, jobs.store.limits.patience_seconds

    async def known_job(job_id: str) -> Job:
        if job := store.find(job_id):
            return job
        raise HTTPException(404, "The engine no longer has this job: it restarted, or lost touch. Restore again.")

    app = FastAPI(openapi_url=None, lifespan=jobs.running)
    app.add_middleware(Guard, token=token)

    @app.exception_handler(SurefootError)
    async def refuse(request: Request, error: SurefootError) -> Response:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    async def refuse_setting(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return JSONResponse({"detail": f"{fault['loc'][-1]}: {fault['msg']}. Mend that setting."}, 422)

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        return {"version": VERSION, "jobs": len(list(store)), "stored_bytes": store.stored_bytes}

    @app.put("/jobs/{job_id}/video", status_code=204)
    async def upload(
        job_id: str, request: Request, person: Annotated[int, Query(ge=1, le=MOST_CHARACTERS)] = 1
    ) -> None:
        with store.receiving(job_id, declared_size(request, MOST_VIDEO_BYTES, VIDEO_TOO_LARGE)) as job:
            job.videos[person] = job.folder / f"video{person}"
            await receive(request, job, job.videos[person], patience)

    @app.put("/jobs/{job_id}", status_code=201)
    async def submit(job_id: str, request: Request, choices: Annotated[SharedChoices, Query()]) -> JobStatus:
        with store.receiving(job_id, declared_size(request, MOST_UNPACKED_BYTES, _CLIP_TOO_LARGE)) as job:
            job.choices = choices
            await receive(request, job, job.order_path, patience)
            await jobs.submit(job)
        return jobs.status(job)

    @app.get("/jobs/{job_id}")
    async def status(
        job_id: str,
        job: Annotated[Job, Depends(known_job)],
        wait: Annotated[float, Query(ge=0, le=_LONGEST_WAIT_SECONDS)] = 0,
    ) -> JobStatus:
        with suppress(TimeoutError):
            await asyncio.wait_for(job.ended.wait(), min(wait, patience / 2))
        return jobs.status(job if not job.cancelled else await known_job(job_id))

    @app.post("/jobs/{job_id}/enough", status_code=204)
    async def enough(job: Annotated[Job, Depends(known_job)]) -> None:
        job.has_enough = True

    @app.get("/jobs/{job_id}/result")
    async def result(job: Annotated[Job, Depends(known_job)], afterwards: BackgroundTasks) -> Response:
        if job.status.state != "done":
            raise HTTPException(409, job.status.error or "The job has not finished. Ask again when it is done.")
        file = job.result_path.open("rb")  # now, since a cancel may delete it at the next await
        afterwards.add_task(file.close)
        headers = {"Content-Length": str(job.stored_bytes), "Content-Type": "application/octet-stream"}
        return StreamingResponse(iter(lambda: file.read(_CHUNK_BYTES), b""), headers=headers)

    @app.delete("/jobs/{job_id}", status_code=204)
    async def cancel(job_id: str) -> None:
        store.drop(store.find(job_id))

    return app
