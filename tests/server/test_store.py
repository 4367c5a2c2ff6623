from types import SimpleNamespace

import pytest
from fastapi import HTTPException

from surefoot.server import job as job_module
from surefoot.server.store import JobStore, StoreLimits


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(job_module, "time", clock)
    return clock


@pytest.fixture
def store(tmp_path, clock):
    return JobStore(tmp_path, StoreLimits(patience_seconds=30, jobs=3, stored_bytes=100, kept_seconds=600))


def upload(store, name, size=1, queued=True):
    with store.open_upload(name, size) as job:
        job.folder.mkdir(exist_ok=True)
        job.is_queued = queued
    return job


def get_refusal_status(store, name, size=1):
    with pytest.raises(HTTPException) as caught:
        upload(store, name, size)
    return caught.value.status_code


def test_a_full_store_is_busy_until_a_client_has_been_silent(store, clock):
    a, b, c = (upload(store, name) for name in "abc")
    assert get_refusal_status(store, "d") == 503
    clock.now = 5
    store.find("a")
    store.find("c")
    clock.now = 40
    d = upload(store, "d")
    assert list(store) == [a, c, d] and b.cancelled and not b.folder.exists()


def test_disk_is_set_aside_for_every_upload_of_a_job(store):
    upload(store, "a", 40, queued=False)
    upload(store, "a", 40, queued=False)
    assert (get_refusal_status(store, "b", 30), store.stored_bytes) == (503, 80)
    assert (get_refusal_status(store, "a", 30), store.stored_bytes) == (413, 0)


def test_a_job_dropped_while_in_use_keeps_its_files_and_its_room_until_then(store):
    with store.hold_files(job := upload(store, "a", 90)):
        store.drop(job)
        assert store.find("a") is None and job.folder.exists() and get_refusal_status(store, "b", 20) == 503
    assert not job.folder.exists() and upload(store, "b", 20)


def test_a_job_replaces_one_of_its_name(store):
    first, second = upload(store, "a"), upload(store, "a")
    assert first.cancelled and list(store) == [second]


def test_a_silent_clients_job_goes_on_until_another_waits_and_its_result_stays_longer(store, clock):
    working, finished = upload(store, "working"), upload(store, "finished")
    finished.ended.set()
    clock.now = 100
    store.drop_abandoned()
    assert list(store) == [working, finished]
    newcomer = upload(store, "newcomer")
    store.drop_abandoned()
    assert list(store) == [finished, newcomer]
    clock.now = 601
    store.drop_abandoned()
    assert list(store) == [newcomer]
