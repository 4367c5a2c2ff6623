import asyncio
import time

import pytest

from surefoot import pipeline
from surefoot.core.options import Options
from surefoot.core.protocol import Order, Person
from surefoot.server.jobs import Jobs


def order(*arguments, **settings):
    return Order([Person(*arguments, **settings)])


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
    restore = pipeline.restore_together

    def drop_then_restore(*arguments, **settings):
        jobs.drop("a")
        return restore(*arguments, **settings)

    monkeypatch.setattr(pipeline, "restore_together", drop_then_restore)
    job = jobs.submit("a", order(captured))
    assert finished(job).error == "Cancelled."
    assert job.result is None


def test_a_bug_reaches_the_client_in_one_line_and_spares_the_next_job(jobs, captured, monkeypatch):
    def fail(*arguments, **settings):
        raise ValueError("two\nlines")

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "restore_together", fail)
        assert "ValueError: two lines" in finished(jobs.submit("a", order(captured))).error
    assert finished(jobs.submit("b", order(captured[:20]))).state == "done"


def test_a_result_that_nobody_fetches_is_dropped(jobs, captured):
    finished(jobs.submit("a", order(captured[:20])))
    assert jobs.find("a")
    jobs.submit("b", order(captured[:20]))
    assert jobs.find("a") is None


def test_a_video_is_deleted_with_its_job_or_when_none_comes(jobs, captured):
    async def chunks():
        yield b"video"

    for job_id in "abcdefghijk":
        asyncio.run(jobs.videos.receive(job_id, chunks()))
    taken = jobs.videos.take("i")[1]
    jobs.drop("j")
    finished(jobs.submit("k", order(captured[:20], Options(physics=False))))
    assert ("a", 1) not in jobs.videos and ("h", 1) in jobs.videos
    assert len(list(taken.parent.iterdir())) == len("defghi")
    jobs.close()
    assert not taken.parent.exists()
