"""The engine's HTTP routes; docs/engine.md describes them."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from ..core.drop.scene import MOST_CHARACTERS
from ..core.errors import SurefootError
from ..core.formats.archive import MOST_UNPACKED_BYTES
from ..core.protocol import MOST_VIDEO_BYTES, VIDEO_TOO_LARGE, JobStatus
from ..core.version import VERSION
from .job import Job
from .jobs import Jobs
from .orders import SharedChoices, read_order


def create_app(token: str, jobs: Jobs, sam_checkpoint: Path | None = None) -> FastAPI:
    """Every route is a coroutine, which keeps `jobs` on the event loop's thread."""

    async def authorise(authorization: Annotated[str, Header()] = "") -> None:
        if not secrets.compare_digest(authorization.encode(), f"Bearer {token}".encode()):
            raise HTTPException(401, "The token is missing or wrong. Send the one that the engine started with.")

    async def known_job(job_id: str) -> Job:
        if job := jobs.find(job_id):
            return job
        raise HTTPException(404, "The engine no longer has this job. Restore again.")

    app = FastAPI(dependencies=[Depends(authorise)], openapi_url=None)

    @app.exception_handler(SurefootError)
    async def refuse(request: Request, error: SurefootError) -> Response:
        return JSONResponse({"detail": str(error)}, 400)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"version": VERSION}

    @app.put("/jobs/{job_id}/video", status_code=204)
    async def upload(
        job_id: str,
        request: Request,
        content_length: Annotated[int, Header()],
        person: Annotated[int, Query(ge=1, le=MOST_CHARACTERS)] = 1,
    ) -> None:
        if content_length > MOST_VIDEO_BYTES:
            raise HTTPException(413, VIDEO_TOO_LARGE)
        with suppress(ClientDisconnect):  # that is how an upload is cancelled
            await jobs.videos.receive(job_id, request.stream(), person)

    @app.put("/jobs/{job_id}", status_code=201)
    async def submit(
        job_id: str,
        request: Request,
        content_length: Annotated[int, Header()],
        choices: Annotated[SharedChoices, Query()],
    ) -> JobStatus:
        if content_length > MOST_UNPACKED_BYTES:
            raise HTTPException(413, f"The clip is over {MOST_UNPACKED_BYTES >> 20} MB. Cut it into parts.")
        order = read_order(choices, await request.body(), sam_checkpoint)
        for number, person in enumerate(order.people, start=1):
            if person.needs_video and (job_id, number) not in jobs.videos:
                raise HTTPException(400, "No video was sent for this job. Send it first.")
        return jobs.submit(job_id, order).status

    @app.get("/jobs/{job_id}")
    async def status(job: Annotated[Job, Depends(known_job)]) -> JobStatus:
        return job.status

    @app.post("/jobs/{job_id}/enough", status_code=204)
    async def enough(job: Annotated[Job, Depends(known_job)]) -> None:
        job.has_enough = True

    @app.get("/jobs/{job_id}/result")
    async def result(job_id: str, job: Annotated[Job, Depends(known_job)]) -> Response:
        if job.status.state == "working":
            raise HTTPException(409, "The job has not finished. Ask again when it is done.")
        jobs.drop(job_id)
        if job.status.error:
            raise HTTPException(409, job.status.error)
        return Response(job.result, media_type="application/octet-stream")

    @app.delete("/jobs/{job_id}", status_code=204)
    async def cancel(job_id: str) -> None:
        jobs.drop(job_id)

    return app
