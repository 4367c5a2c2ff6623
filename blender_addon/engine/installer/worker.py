"""Installs, repairs or removes the extras, in a process of its own.

It stops and cleans up when its standard input closes. That is how Blender cancels it, and it also happens if Blender
dies.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path
from typing import BinaryIO, NoReturn

from .folder import SLOTS, EngineFolder, InstallRecord
from .launching import make_module_arguments
from .messages import (
    CHECKING,
    ERROR_PREFIX,
    LIBRARIES,
    PREPARING,
    PYTORCH,
    TIDYING,
    UNPACKING,
    InstallRequest,
    InstallStep,
)
from .torch_build import choose_build, has_cuda_card, select_torch

_PIP_OPTIONS = (
    "--only-binary=:all:",
    "--no-cache-dir",
    "--no-input",
    "--disable-pip-version-check",
    "--progress-bar=raw",
)
_INSTALL_OPTIONS = ("--no-index", "--no-compile", "--no-user", "--no-warn-script-location", "--no-warn-conflicts")
_PIP_DESTINATIONS = ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON")
"""The user's other settings of pip stay: a studio's mirror, proxy and certificates."""
_CANCEL_SECONDS = 0.05


def main(request_text: str) -> None:
    request = InstallRequest.from_text(request_text)
    folder = EngineFolder(Path(request.folder))
    folder.path.mkdir(parents=True, exist_ok=True)
    with (folder.path / "lock").open("ab") as lock:
        _acquire_lock(lock)
        if request.task == "remove":
            _remove(folder)
            return
        installation = Installation(request, folder, lock)
        try:
            installation.run()
        finally:
            _delete_leftovers(folder, keeps_downloads=installation.needs_downloads)


class Installation:
    """`needs_downloads` holds until it has succeeded or was cancelled, so that trying again downloads nothing twice."""

    def __init__(self, request: InstallRequest, folder: EngineFolder, lock: BinaryIO) -> None:
        self._request, self._folder, self._lock = request, folder, lock
        self.needs_downloads = True
        record = folder.read_record()
        self._slot = next(slot for slot in SLOTS if not record or slot != record.slot)
        self._torch = choose_build(sysconfig.get_platform(), has_cuda_card, request.torch_from_pypi)
        # Only now: on Windows, loading the driver's library can hang while another thread reads standard input.
        self._watcher = threading.Thread(target=os.read, args=(0, 1), daemon=True)
        self._watcher.start()

    def run(self) -> None:
        request, folder, slot = self._request, self._folder, self._folder.path / self._slot
        _delete_leftovers(folder, keeps_downloads=True)
        self._announce(PREPARING)
        for path in (folder.downloads, folder.scratch):
            path.mkdir(exist_ok=True)
        self._check_room()
        self._download()
        self._announce(UNPACKING)
        self._run_pip("install", *_INSTALL_OPTIONS, "--target", str(slot), *request.requirements)
        for name in ("numpy", "numpy.libs", *(path.name for path in slot.glob("numpy-*"))):  # Blender's is used
            shutil.rmtree(slot / name, ignore_errors=True)
        self._announce(CHECKING)
        libraries, numpy = request.paths
        self._run_python(*make_module_arguments("surefoot.warm_up", [libraries, str(slot), numpy]))
        folder.write_record(InstallRecord(self._slot, request.origin))
        self.needs_downloads = False

    def _check_room(self) -> None:
        kept = sum(path.stat().st_size for path in self._folder.downloads.iterdir())
        free, needed = (shutil.disk_usage(self._folder.path).free + kept) / 1e9, self._torch.disk_gigabytes
        if free < needed:
            _refuse(
                f"Installing takes {needed} GB, and the disk has {free:.1f} GB free. "
                "Make room, or choose another Engine Folder."
            )

    def _download(self) -> None:
        """PyTorch comes first and alone. pip then prefers that build, whose version has a local part such as +cpu."""
        download, index = ("download", "--dest", str(self._folder.downloads)), self._torch.index
        if torch := select_torch(self._request.requirements):
            self._announce(PYTORCH if index else LIBRARIES)
            # An extra index in pip's settings could offer the wrong build.
            variables = {"PIP_INDEX_URL": index, "PIP_EXTRA_INDEX_URL": index} if index else {}
            self._run_pip(*download, "--no-deps", *torch, **variables)
        self._announce(LIBRARIES)
        self._run_pip(*download, *self._request.requirements)

    def _run_pip(self, command: str, *arguments: str, **variables: str) -> None:
        """Runs the pip that the add-on bundles, because a distribution's Python may have none."""
        carried = Path(self._request.carried)
        sources = "--constraint", str(carried / "constraints.txt"), "--find-links", str(self._folder.downloads)
        self._run_python(
            "-I", str(carried / "pip.zip" / "pip"), command, *_PIP_OPTIONS, *sources, *arguments, **variables
        )

    def _run_python(self, *arguments: str, **variables: str) -> None:
        inherited = {name: value for name, value in os.environ.items() if name not in _PIP_DESTINATIONS}
        scratch = str(self._folder.scratch)
        with subprocess.Popen(
            [self._request.interpreter, "-u", "-X", "utf8", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=sys.stdout,
            stderr=subprocess.STDOUT,
            cwd=scratch,
            env=inherited | variables | {"TMPDIR": scratch},  # the system's may be a small RAM disk
            pass_fds=() if sys.platform == "win32" else (self._lock.fileno(),),  # holds the lock if we are killed
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as child:
            while child.poll() is None:
                self._watcher.join(_CANCEL_SECONDS)
                if not self._watcher.is_alive():
                    child.kill()  # with wheels alone, pip has no children
                    self.needs_downloads = False
                    sys.exit("Cancelled.")
        if child.returncode:
            sys.exit(1)

    def _announce(self, stage: str) -> None:
        print(InstallStep(stage, self._torch.download_megabytes).to_line())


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
        _refuse("Another Blender is installing or removing the extras. Wait for it.")


def _remove(folder: EngineFolder) -> None:
    folder.record_path.unlink(missing_ok=True)
    _delete_leftovers(folder)
    if folder.list_leftovers():
        _refuse(f"Some files in {folder.path} cannot be deleted. Close other Blenders, and try again.")


def _delete_leftovers(folder: EngineFolder, keeps_downloads: bool = False) -> None:
    """Windows cannot delete files that another Blender's engine has open. The next run deletes those."""
    print(InstallStep(TIDYING).to_line())
    for path in folder.list_leftovers():
        if not (keeps_downloads and path == folder.downloads and any(path.iterdir())):
            shutil.rmtree(path, ignore_errors=True)


def _refuse(message: str) -> NoReturn:
    print(ERROR_PREFIX + message)
    sys.exit(1)
