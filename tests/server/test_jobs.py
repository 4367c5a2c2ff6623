import time

import pytest

from surefoot import pipeline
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
    job = jobs.submit("a", captured, 0)
    assert finished(job).error == "Cancelled."
    assert job.result is None


def test_a_bug_reaches_the_client_in_one_line_and_spares_the_next_job(jobs, captured, monkeypatch):
    def fail(*arguments, **settings):
        raise ValueError("two\nlines")

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "restore", fail)
        assert "ValueError: two lines" in finished(jobs.submit("a", captured, 0)).error
    assert finished(jobs.submit("b", captured[:20], 0)).state == "done"


def test_a_result_that_nobody_fetches_is_dropped(jobs, captured):
    finished(jobs.submit("a", captured[:20], 0))
    assert jobs.find("a")
    jobs.submit("b", captured[:20], 0)
    assert jobs.find("a") is None
