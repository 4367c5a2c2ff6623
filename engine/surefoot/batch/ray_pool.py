"""Workers on a Ray cluster. Files travel with each task, so the machines need no common disk."""

import logging
import os
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..core.errors import SurefootError
from ..core.formats.containers.archive import open_file
from ..core.formats.registry import list_input_files
from ..core.progress import never_enough, no_progress
from ..core.version import VERSION
from .messages import prefix_errors
from .restoring import RestoreSettings
from .sources import CaptureSource
from .workers import WAIT_SECONDS, TaskDone, TaskFailed, WorkerDied, WorkerEvent, run_task

try:
    import ray
except ImportError as error:
    raise SurefootError('--ray needs Ray. Add it with `pip install ".[ray]"` in Surefoot\'s checkout.') from error

_CONNECT_SECONDS = 5
_TASKS_PER_CORE = 1.5
"""More than can run, so that no core waits for its files, and a cluster that can grow sees the need."""

Files = dict[str, bytes]
"""By `_portable` path."""


class RayPool:
    def __init__(self, address: str, count: int | None, settings: RestoreSettings) -> None:
        _connect(address)
        self._count, self._task = count, ray.remote(num_cpus=1, max_retries=0)(_restore)
        self._settings = settings.with_paths(lambda path: Path(_portable(path)))
        self._shared = ray.put(_packed(settings.files))
        self._running: dict[Any, CaptureSource] = {}

    def has_room(self) -> bool:
        return len(self._running) < (self._count or _TASKS_PER_CORE * ray.cluster_resources().get("CPU", 0) + 1)

    def start(self, source: CaptureSource) -> None:
        files, path = _packed(list_input_files(source.path)), _portable(source.path)
        self._running[self._task.remote(VERSION, str(source.path), path, files, self._settings, self._shared)] = source

    def news(self) -> Iterator[tuple[CaptureSource, WorkerEvent]]:
        for task in ray.wait(list(self._running), timeout=WAIT_SECONDS)[0]:
            source = self._running.pop(task)
            try:
                yield source, ray.get(task)
            except ray.exceptions.RayTaskError as error:
                cause = str(error.cause).strip().splitlines()[-1:]
                raise SurefootError(f"A worker cannot run Surefoot {VERSION}: {''.join(cause)}") from error
            except ray.exceptions.RayError as error:
                yield source, WorkerDied(type(error).__name__)

    def finish_early(self) -> None:
        """A task cannot be told, and runs to its end."""

    def close(self) -> None:
        ray.shutdown()


def _connect(address: str) -> None:
    """Ray itself would retry a wrong address for minutes, and start a cluster of its own for some words."""
    try:
        if address != "auto":
            place = urlsplit(address if "://" in address else f"//{address}")
            if not (place.hostname and place.port):
                raise SurefootError(f"{address!r} is no Ray address. Give the HOST:PORT of `ray start`, or auto.")
            socket.create_connection((place.hostname, place.port), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError, ImportError, ray.exceptions.RayError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise SurefootError(f"Cannot join the Ray cluster at {address} ({reason}). Check that it runs.") from error


def _portable(path: Path) -> str:
    """Its whole path as a relative one, so that files keep their places among each other."""
    return "/".join(Path(os.path.abspath(path)).parts[1:])  # noqa: PTH100, since a link must keep its name


def _packed(paths: list[Path]) -> Files:
    files = {}
    for path in paths:
        with prefix_errors(path), open_file(path) as file:
            files[_portable(path)] = file.read()
    return files


def _restore(
    version: str, name: str, path: str, files: Files, settings: RestoreSettings, shared: Files
) -> TaskDone | TaskFailed:
    if version != VERSION:
        raise SurefootError(f"It has {VERSION}. Install {version} on every machine.")
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        for place, content in (shared | files).items():
            Path(folder, place).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, place).write_bytes(content)
        there = Path(folder, path)
        outcome = run_task(there, settings.with_paths(lambda each: folder / each), no_progress, never_enough)

    def renamed(text: str) -> str:
        return text.replace(str(there), name).replace(folder, "")

    if isinstance(outcome, TaskFailed):
        return TaskFailed(renamed(outcome.reason))
    for each in outcome.restored:
        each.account.report.notes[:] = map(renamed, each.account.report.notes)
    return outcome._replace(notes=list(map(renamed, outcome.notes)))
