"""The engine's HTTP routes; docs/engine.md describes them."""

import secrets
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException, Query, Request, Response

from ..core.errors import SurefootError
from ..core.formats.archive import MOST_UNPACKED_BYTES
from ..core.motion.limits import check_limits
from ..core.protocol import JobStatus, unpack_motion
from ..core.version import VERSION
from .jobs import Job, Jobs


def create_app(token: str, jobs: Jobs) -> FastAPI:
    """Every route is a coroutine, which keeps `jobs` on the event loop's thread."""

    async def authorise(authorization: Annotated[str, Header()] = "") -> None:
        if not secrets.compare_digest(authorization.encode(), f"Bearer {token}".encode()):
            raise HTTPException(401, "The token is missing or wrong. Send the one that the engine started with.")

    async def known_job(job_id: str) -> Job:
        if job := jobs.find(job_id):
            return job
        raise HTTPException(404, "The engine no longer has this job. Restore again.")

    app = FastAPI(dependencies=[Depends(authorise)], openapi_url=None)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"version": VERSION}

    @app.put("/jobs/{job_id}", status_code=201)
    async def submit(
        job_id: str,
        request: Request,
        content_length: Annotated[int, Header()],
        floor_height: Annotated[float, Query(allow_inf_nan=False)] = 0.0,
    ) -> JobStatus:
        if content_length > MOST_UNPACKED_BYTES:
            raise HTTPException(413, f"The clip is over {MOST_UNPACKED_BYTES >> 20} MB. Cut it into parts.")
        try:
            motion = unpack_motion(await request.body())
            check_limits(motion)
        except SurefootError as error:
            raise HTTPException(400, str(error)) from error
        return jobs.submit(job_id, motion, floor_height).status

    @app.get("/jobs/{job_id}")
    async def status(job: Annotated[Job, Depends(known_job)]) -> JobStatus:
        return job.status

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
