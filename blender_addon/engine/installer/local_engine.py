"""The engine that this Blender installs: its folder, what it is installed from, and whether it is ready."""

import os
import sys
import sysconfig
import zipfile
from functools import lru_cache
from pathlib import Path

import bpy
from bpy.types import Context

from ... import compat
from ...core.errors import SurefootError
from ...core.version import VERSION
from ...preferences import get_preferences
from .folder import EngineFolder, InstallOrigin, InstallState
from .messages import InstallRequest, InstallTask
from .running import progress

_BUNDLE_FOLDER = Path(__file__).parents[1]
_OLDEST_PYTHON = (3, 11)

REMEDIES = {
    InstallState.MISSING: ("Restoring needs the engine.", "Install Engine"),
    InstallState.UNFINISHED: ("The engine's install was interrupted.", "Install Engine"),
    InstallState.DAMAGED: ("Some of the engine's files are gone.", "Install Engine"),
    InstallState.OTHER_PYTHON: ("The engine was made for another Blender's Python.", "Install Engine"),
    InstallState.OUTDATED: ("The add-on or Blender has changed since the engine was installed.", "Update Engine"),
}
"""For each state, what is wrong and the label of the button that fixes it."""


def uses_own_engine(context: Context) -> bool:
    preferences = get_preferences(context)
    return not (preferences.engine_python or preferences.engine_address.strip())


def find_engine_python(context: Context) -> str:
    """The interpreter that runs the engine on this computer."""
    if named := get_preferences(context).engine_python:
        return bpy.path.abspath(named)
    if progress.worker:
        raise SurefootError("The engine is being installed or removed. Wait for that.")
    folder, state = get_engine_folder(context), get_install_state(context)
    record = folder.read_record()
    if record and state is InstallState.READY:
        return str(folder.get_python(record.slot))
    problem, button = REMEDIES.get(state, REMEDIES[InstallState.MISSING])
    raise SurefootError(f"{problem} Click {button}, in the Restore panel or in Surefoot's preferences.")


def get_engine_folder(context: Context) -> EngineFolder:
    # Blender's profile on Windows roams, and lies too deep for PyTorch's paths.
    local = os.environ.get("LOCALAPPDATA", "") if sys.platform == "win32" else ""
    if parent := bpy.path.abspath(get_preferences(context).engine_folder) or local:
        return EngineFolder(Path(parent).expanduser().absolute() / "Surefoot-{}.{}".format(*bpy.app.version))
    return EngineFolder(compat.get_user_folder() / "engine")


def get_install_state(context: Context) -> InstallState:
    folder = get_engine_folder(context)
    return folder.find_state(_describe_origin(folder))


def needs_permission(context: Context, task: InstallTask) -> bool:
    """Whether `task` needs online access that the user has not allowed. An update seldom downloads, so it is tried."""
    downloads = task == "repair" or (task == "install" and get_install_state(context) is not InstallState.OUTDATED)
    return downloads and not compat.may_go_online()


def find_obstacle() -> str:
    """Why this Blender cannot install an engine, or "" if it can."""
    if sys.version_info < _OLDEST_PYTHON:
        return "This Blender's Python is too old for the engine. Use Blender 4.1 or newer, or name an Engine Python."
    return "" if _find_wheel() else "This copy of Surefoot carries no engine. Install the add-on from its zip."


def make_install_request(context: Context, task: InstallTask) -> InstallRequest:
    if task != "remove" and (reason := find_obstacle()):
        raise SurefootError(reason)
    if needs_permission(context, task):
        raise SurefootError("The engine has to be downloaded. Tick Allow Online Access in Preferences > System.")
    origin, from_pypi = _describe_origin(get_engine_folder(context)), get_preferences(context).torch_from_pypi
    return InstallRequest(
        task, origin, str(_find_wheel()), str(_BUNDLE_FOLDER / "pip.zip"), compat.may_go_online(), from_pypi
    )


def _describe_origin(folder: EngineFolder) -> InstallOrigin:
    version, wheel = sysconfig.get_python_version(), _find_wheel()
    # sys.executable can be Blender itself, or another Python that was found on PATH.
    interpreter = Path(sys.base_prefix, "bin", "python.exe" if sys.platform == "win32" else f"python{version}")
    digest = _digest_wheel(wheel, wheel.stat().st_mtime_ns) if wheel else ""
    return InstallOrigin(f"{version} {sysconfig.get_platform()}", str(interpreter), digest, str(folder.path))


def _find_wheel() -> Path | None:
    """The bundled wheel of this version. Before 4.2 Blender installs an add-on over the old one, whose wheel stays."""
    return next(_BUNDLE_FOLDER.glob(f"surefoot-{VERSION}-*.whl"), None)


@lru_cache(maxsize=1)
def _digest_wheel(wheel: Path, modified: int) -> str:
    """Identifies the wheel's contents by the checksum of its RECORD, which lists the hashes of all its files.

    `modified` is only part of the cache's key.
    """
    with zipfile.ZipFile(wheel) as archive:
        (record,) = (entry for entry in archive.infolist() if entry.filename.endswith(".dist-info/RECORD"))
    return f"{VERSION} {record.CRC:08x}"
