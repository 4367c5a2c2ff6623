"""Installs, repairs or removes the engine, in a process of its own.

It stops and cleans up when its standard input closes. That is how Blender cancels it, and it also happens if Blender
dies.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import threading
import venv
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NoReturn

from .folder import SLOTS, EngineFolder, InstallRecord, InstallState
from .messages import COMPILING, ERROR_PREFIX, LIBRARIES, PREPARING, PYTORCH, TIDYING, InstallRequest, InstallStep
from .torch_build import choose_build, has_cuda_card, read_torch_requirements

_PIP_OPTIONS = (
    *("--only-binary=:all:", "--no-cache-dir", "--no-compile", "--no-user", "--no-input"),
    *("--no-warn-script-location", "--disable-pip-version-check", "--progress-bar=raw"),
)
_PIP_DESTINATIONS = ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON")
"""The user's other settings of pip stay: a studio's mirror, proxy and certificates."""
_CANCEL_SECONDS = 0.05


def main(request_text: str) -> None:
    request = InstallRequest.from_text(request_text)
    folder = EngineFolder(Path(request.origin.folder))
    folder.path.mkdir(parents=True, exist_ok=True)
    with (folder.path / "lock").open("ab") as lock:
        _acquire_lock(lock)
        if request.task == "remove":
            _remove(folder)
            return
        try:
            Installation(request, folder, lock).run()
        finally:
            _delete_leftovers(folder)


class Installation:
    def __init__(self, request: InstallRequest, folder: EngineFolder, lock: BinaryIO) -> None:
        self._request, self._folder, self._lock = request, folder, lock
        record = folder.read_record()
        self._is_update = request.task == "install" and folder.find_state(request.origin) is InstallState.OUTDATED
        spare = next(slot for slot in SLOTS if not record or slot != record.slot)
        self._slot = record.slot if record and self._is_update else spare
        self._torch = choose_build(sysconfig.get_platform(), has_cuda_card, request.torch_from_pypi)
        # Only now: on Windows, loading the driver's library can hang while another thread reads standard input.
        self._watcher = threading.Thread(target=os.read, args=(0, 1), daemon=True)
        self._watcher.start()

    def run(self) -> None:
        request, folder = self._request, self._folder
        _delete_leftovers(folder)
        self._announce(PREPARING)
        folder.downloads.mkdir(exist_ok=True)
        if self._is_update:  # it must count as outdated for every add-on until it is whole again
            folder.write_record(InstallRecord(self._slot, replace(request.origin, wheel_digest="")))
        else:
            self._check_room()
        self._create_environment()
        if self._torch.index and (requirements := read_torch_requirements(request.wheel)):
            self._announce(PYTORCH)
            # An extra index in pip's settings could offer a newer torch of the wrong build.
            self._run_pip("--index-url", self._torch.index, *requirements, PIP_EXTRA_INDEX_URL=self._torch.index)
        self._announce(LIBRARIES)
        if self._is_update:  # pip would skip a changed wheel of the same version
            self._run_pip("--force-reinstall", "--no-deps", request.wheel)
        self._run_pip(request.wheel)
        self._announce(COMPILING)
        self._run_python("-m", "surefoot.warm_up")
        folder.write_record(InstallRecord(self._slot, request.origin))

    def _check_room(self) -> None:
        free, needed = shutil.disk_usage(self._folder.path).free / 1e9, self._torch.disk_gigabytes
        if free < needed:
            _refuse(
                f"Installing takes {needed} GB, and the disk has {free:.1f} GB free. "
                "Make room, or choose another Engine Folder."
            )

    def _create_environment(self) -> None:
        for link in self._folder.get_python(self._slot).parent.glob("python*"):
            link.unlink()  # venv would keep those to a Blender that has moved
        venv.create(self._folder.path / self._slot, clear=not self._is_update, symlinks=sys.platform != "win32")

    def _run_pip(self, *arguments: str, **variables: str) -> None:
        """Runs the pip that the add-on bundles, because a distribution's Python may have none."""
        offline = () if self._request.online else ("--no-index",)
        self._run_python(
            str(Path(self._request.pip, "pip")), "install", *_PIP_OPTIONS, *offline, *arguments, **variables
        )

    def _run_python(self, *arguments: str, **variables: str) -> None:
        inherited = {name: value for name, value in os.environ.items() if name not in _PIP_DESTINATIONS}
        downloads = str(self._folder.downloads)
        with subprocess.Popen(
            [self._folder.get_python(self._slot), "-I", "-u", "-X", "utf8", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=sys.stdout,
            stderr=subprocess.STDOUT,
            cwd=downloads,
            env=inherited | variables | {"TMPDIR": downloads},  # the system's may be a small RAM disk
            pass_fds=() if sys.platform == "win32" else (self._lock.fileno(),),  # holds the lock if we are killed
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as child:
            while child.poll() is None:
                self._watcher.join(_CANCEL_SECONDS)
                if not self._watcher.is_alive():
                    child.kill()  # with wheels alone, pip has no children
                    sys.exit("Cancelled.")
        if child.returncode:
            sys.exit(1)

    def _announce(self, stage: str) -> None:
        print(InstallStep(stage, self._slot, self._torch.download_megabytes).to_line())


def _acquire_lock(lock: BinaryIO) -> None:
    """Locks the folder against other Blenders. The system releases the lock however this process ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        _refuse("Another Blender is installing or removing the engine. Wait for it.")


def _remove(folder: EngineFolder) -> None:
    folder.record_path.unlink(missing_ok=True)
    _delete_leftovers(folder)
    if folder.list_leftovers():
        _refuse(f"Some files in {folder.path} cannot be deleted. Close other Blenders, and remove the engine again.")


def _delete_leftovers(folder: EngineFolder) -> None:
    """Windows cannot delete files that another Blender's engine has open. The next run deletes those."""
    print(InstallStep(TIDYING).to_line())
    for path in folder.list_leftovers():
        shutil.rmtree(path, ignore_errors=True)


def _refuse(message: str) -> NoReturn:
    print(ERROR_PREFIX + message)
    sys.exit(1)
