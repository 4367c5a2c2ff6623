import asyncio
import time

import pytest

from surefoot import pipeline
from surefoot.core.options import Options
from surefoot.core.protocol import Order
from surefoot.server.jobs import Jobs


@pytest.fixture
def jobs():
    jobs = Jobs(kept_seconds=0)
    yield jobs
    jobs.close()


def finished(job):
    deadline = time.monotonic() + 120
    while job.finished_at is None and time.monotonic() < deadline:
        time.sleep(0.01)
    return job.status


def test_dropping_a_running_job_stops_its_work(jobs, captured, monkeypatch):
    restore = pipeline.restore

    def drop_then_restore(*arguments, **settings):
        jobs.drop("a")
        return restore(*arguments, **settings)

    monkeypatch.setattr(pipeline, "restore", drop_then_restore)
    job = jobs.submit("a", Order(captured))
    assert finished(job).error == "Cancelled."
    assert job.result is None


def test_a_bug_reaches_the_client_in_one_line_and_spares_the_next_job(jobs, captured, monkeypatch):
    def fail(*arguments, **settings):
        raise ValueError("two\nlines")

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "restore", fail)
        assert "ValueError: two lines" in finished(jobs.submit("a", Order(captured))).error
    assert finished(jobs.submit("b", Order(captured[:20]))).state == "done"


def test_a_result_that_nobody_fetches_is_dropped(jobs, captured):
    finished(jobs.submit("a", Order(captured[:20])))
    assert jobs.find("a")
    jobs.submit("b", Order(captured[:20]))
    assert jobs.find("a") is None


def test_a_video_is_deleted_with_its_job_or_when_none_comes(jobs, captured):
    async def chunks():
        yield b"video"

    for job_id in "abcdefghijk":
        asyncio.run(jobs.videos.receive(job_id, chunks()))
    taken = jobs.videos.take("i")
    jobs.drop("j")
    finished(jobs.submit("k", Order(captured[:20], Options(physics=False))))
    assert "a" not in jobs.videos and "h" in jobs.videos
    assert len(list(taken.parent.iterdir())) == len("defghi")
    jobs.close()
    assert not taken.parent.exists()
