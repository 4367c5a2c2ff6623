import asyncio
import threading

import pytest

from surefoot.core.protocol import pack_motion
from surefoot.restore import pipeline
from surefoot.server import job as job_module
from surefoot.server.job_queue import JobQueue
from surefoot.server.store import JobStore, StoreLimits


@pytest.fixture
def jobs(tmp_path):
    return JobQueue(JobStore(tmp_path, StoreLimits(patience_seconds=600)), iter([lambda: 1 / 0]))


async def submit(jobs, name, motion):
    with jobs.store.open_upload(name, 0) as job:
        job.folder.mkdir()
        job.order_path.write_bytes(pack_motion(motion))
        await jobs.submit(job)
    return job


def run_jobs(jobs, *motions):
    async def run():
        async with jobs.run_in_background():
            queued = [await submit(jobs, str(number), motion) for number, motion in enumerate(motions)]
            await queued[-1].ended.wait()
            return [job.status for job in queued]

    return asyncio.run(asyncio.wait_for(run(), 120))


def before_first_restore(monkeypatch, action):
    restore = pipeline.restore_together

    def act_then_restore(*arguments, **settings):
        monkeypatch.undo()
        action()
        return restore(*arguments, **settings)

    monkeypatch.setattr(pipeline, "restore_together", act_then_restore)


def test_cancelling_a_running_job_stops_its_work(jobs, captured, monkeypatch):
    before_first_restore(monkeypatch, lambda: setattr(jobs.store.find("0"), "cancelled", True))
    first, second = run_jobs(jobs, captured, captured[:12])
    assert (first.error, second.state) == ("Cancelled.", "done")


def test_a_bug_reaches_the_client_in_one_line_and_the_next_job_still_runs(jobs, captured, monkeypatch):
    def fail():
        raise ValueError("two\nlines")

    before_first_restore(monkeypatch, fail)
    first, second = run_jobs(jobs, captured, captured[:12])
    assert "ValueError: two lines" in first.error and second.state == "done"


def test_no_job_is_parsed_on_the_thread_that_answers(jobs, captured, monkeypatch):
    read, threads = job_module.read_order, set()
    monkeypatch.setattr(job_module, "read_order", lambda *given: threads.add(threading.get_ident()) or read(*given))
    assert run_jobs(jobs, captured[:12])[0].state == "done"
    assert threads and threading.get_ident() not in threads


def test_the_next_job_is_parsed_once_and_one_that_waits_keeps_no_order_in_memory(jobs, captured, monkeypatch):
    read, parses = job_module.read_order, []
    monkeypatch.setattr(job_module, "read_order", lambda *given: parses.append(given) or read(*given))

    async def submit_two():
        return [await submit(jobs, name, captured[:12]) for name in "ab"]

    first, second = asyncio.run(submit_two())
    assert second.parsed_order is None
    first.run()
    assert (first.status.state, len(parses), first.parsed_order) == ("done", 2, None)
