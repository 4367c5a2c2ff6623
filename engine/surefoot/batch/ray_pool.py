"""Workers on a Ray cluster. Files are sent with each task, so the machines need no common disk."""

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
from .inputs import prefix_errors
from .restoring import RestoreSettings
from .sources import CaptureSource
from .workers import POLL_SECONDS, TaskDone, TaskFailed, WorkerDied, WorkerEvent, run_task

try:
    import ray
except ImportError as error:
    raise SurefootError('--ray needs Ray. Add it with `pip install ".[ray]"` in Surefoot\'s checkout.') from error

_CONNECT_SECONDS = 5
_TASKS_PER_CORE = 1.5
"""More than can run at once, so that no core waits for its files, and an autoscaler sees the demand."""

FileContents = dict[str, bytes]
"""Keyed by the path that `_make_portable` gives."""


class RayPool:
    """A `WorkerPool` on the cluster at `address`. `count` limits the tasks under way."""

    def __init__(self, address: str, count: int | None, settings: RestoreSettings) -> None:
        _connect(address)
        self._count, self._task = count, ray.remote(num_cpus=1, max_retries=0)(_restore)
        self._settings = settings.map_paths(lambda path: Path(_make_portable(path)))
        self._settings_files = ray.put(_read_files(settings.files))
        self._running: dict[Any, CaptureSource] = {}

    def has_room(self) -> bool:
        return len(self._running) < (self._count or _TASKS_PER_CORE * ray.cluster_resources().get("CPU", 0) + 1)

    def start(self, source: CaptureSource) -> None:
        files, path = _read_files(list_input_files(source.path)), _make_portable(source.path)
        task = self._task.remote(VERSION, str(source.path), path, files, self._settings, self._settings_files)
        self._running[task] = source

    def poll(self) -> Iterator[tuple[CaptureSource, WorkerEvent]]:
        for task in ray.wait(list(self._running), timeout=POLL_SECONDS)[0]:
            source = self._running.pop(task)
            try:
                yield source, ray.get(task)
            except ray.exceptions.RayTaskError as error:
                cause = str(error.cause).strip().splitlines()[-1:]
                raise SurefootError(f"A worker cannot run Surefoot {VERSION}: {''.join(cause)}") from error
            except ray.exceptions.RayError as error:
                yield source, WorkerDied(type(error).__name__)

    def finish_early(self) -> None:
        """Does nothing: a running Ray task takes no messages."""

    def close(self) -> None:
        ray.shutdown()


def _connect(address: str) -> None:
    """Try the address first. Ray would retry a wrong one for minutes, and start its own cluster for some words."""
    try:
        if address != "auto":
            url = urlsplit(address if "://" in address else f"//{address}")
            if not (url.hostname and url.port):
                raise SurefootError(f"{address!r} is no Ray address. Give the HOST:PORT of `ray start`, or auto.")
            socket.create_connection((url.hostname, url.port), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError, ImportError, ray.exceptions.RayError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise SurefootError(f"Cannot join the Ray cluster at {address} ({reason}). Check that it runs.") from error


def _make_portable(path: Path) -> str:
    """The absolute path without its root, so that files keep their relative places under a worker's own folder."""
    return "/".join(Path(os.path.abspath(path)).parts[1:])  # noqa: PTH100, since a link must keep its name


def _read_files(paths: list[Path]) -> FileContents:
    files = {}
    for path in paths:
        with prefix_errors(path), open_file(path) as file:
            files[_make_portable(path)] = file.read()
    return files


def _restore(
    version: str, name: str, path: str, files: FileContents, settings: RestoreSettings, settings_files: FileContents
) -> TaskDone | TaskFailed:
    """Runs on a worker, in a temporary folder. Messages call the input by `name`, the path that the user knows."""
    if version != VERSION:
        raise SurefootError(f"It has {VERSION}. Install {version} on every machine.")
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        for portable_path, content in (settings_files | files).items():
            Path(folder, portable_path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, portable_path).write_bytes(content)
        local_path = Path(folder, path)
        outcome = run_task(local_path, settings.map_paths(lambda each: folder / each), no_progress, never_enough)

    def restore_paths(text: str) -> str:
        return text.replace(str(local_path), name).replace(folder, "")

    if isinstance(outcome, TaskFailed):
        return TaskFailed(restore_paths(outcome.reason))
    for result in outcome.results:
        result.summary.report.notes[:] = map(restore_paths, result.summary.report.notes)
    return outcome._replace(notes=list(map(restore_paths, outcome.notes)))
