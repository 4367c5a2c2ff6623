"""The engine that the zip carries. It runs on Blender's own Python and numpy, in a process of its own."""

import os
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context

from .. import compat
from ..core.errors import SurefootError
from ..core.protocol import CPU_ONLY_VARIABLE
from ..core.system import explain_load_failure, find_system_problem, find_visual_cpp, has_loaded_old_visual_cpp
from ..preferences import get_preferences
from .bundle import Bundle
from .installer.folder import EngineFolder, InstallOrigin, InstallState
from .installer.messages import InstallRequest, InstallTask
from .private_mujoco import ensure_private_copy, import_mujoco_from
from .process import EngineSetup

_ROOT = Path(__file__).parents[1]
_exposed: list[str] = []
"""What `attach` has added to `sys.path`."""


def uses_own_engine(context: Context) -> bool:
    preferences = get_preferences(context)
    return not (preferences.engine_python or preferences.engine_address.strip())


@cache
def get_bundle() -> Bundle | None:
    return Bundle.read(_ROOT)


def find_obstacle() -> str:
    """Why this Blender cannot run the engine, or "" if it can."""
    if not (bundle := get_bundle()):
        return "This copy of Surefoot carries no engine. Install the add-on from its zip."
    return bundle.find_mismatch() or find_system_problem()


def require_mujoco() -> None:
    """Makes `import mujoco` work inside Blender, or raises `SurefootError` with the reason why it cannot."""
    if "mujoco" in sys.modules or (not get_bundle() and find_spec("mujoco")):
        return
    libraries = _ensure_libraries(_require_bundle())
    try:
        package = libraries / "mujoco"
        if has_loaded_old_visual_cpp() and (runtime := find_visual_cpp()):
            release = next(libraries.glob("mujoco*.dist-info")).stem
            package = ensure_private_copy(package, runtime, compat.get_user_folder() / release)
        import_mujoco_from(package)
    except (ImportError, OSError) as error:
        advice = explain_load_failure(str(error)) or f"MuJoCo does not load ({error}). Install Surefoot's zip again."
        raise SurefootError(advice) from error


def describe_engine(context: Context) -> EngineSetup:
    """How to start the engine on this computer."""
    preferences = get_preferences(context)
    checkpoint = bpy.path.abspath(preferences.sam_checkpoint)
    variables = {} if preferences.use_gpu else {CPU_ONLY_VARIABLE: "1"}
    if preferences.engine_python:
        return EngineSetup(bpy.path.abspath(preferences.engine_python), (), checkpoint, variables)
    libraries, folder = _ensure_libraries(_require_bundle()), get_engine_folder(context)
    record = folder.read_record()
    extras = [folder.path / record.slot] if record and get_install_state(context) is InstallState.READY else []
    with suppress(OSError):  # numba then tries beside its source, and in the user's cache folder
        variables["NUMBA_CACHE_DIR"] = _make_real_folder(folder.compiled)
    paths = tuple(map(os.path.realpath, (libraries, *extras, _find_numpy())))
    return EngineSetup(_find_interpreter(), paths, checkpoint, variables)


def needs_compiling(context: Context) -> bool:
    """Whether the controller has not been compiled since the wheels were installed, and could be kept if it were."""
    bundle, folder = _require_bundle(), get_engine_folder(context).compiled
    installed = bundle.locate_engine_record(_ensure_libraries(bundle)).stat().st_mtime
    is_writable = os.access(_make_real_folder(folder), os.W_OK)
    return is_writable and not any(path.stat().st_mtime > installed for path in folder.glob("*/*.nbi"))


def get_engine_folder(context: Context) -> EngineFolder:
    # Blender's profile on Windows roams, and lies too deep for PyTorch's and numba's paths.
    local = os.environ.get("LOCALAPPDATA", "") if sys.platform == "win32" else ""
    if parent := bpy.path.abspath(get_preferences(context).engine_folder) or local:
        return EngineFolder(Path(parent).expanduser().absolute() / "Surefoot-{}.{}".format(*bpy.app.version))
    return EngineFolder(compat.get_user_folder() / "engine")


def get_install_state(context: Context) -> InstallState:
    """Of the extras."""
    return get_engine_folder(context).find_state(_describe_origin())


def make_install_request(context: Context, task: InstallTask) -> InstallRequest:
    paths, extras = [], []
    if task != "remove":
        bundle = _require_bundle()
        if not compat.may_go_online():
            raise SurefootError("The extras have to be downloaded. Tick Allow Online Access in Preferences > System.")
        paths, extras = [os.path.realpath(path) for path in (_ensure_libraries(bundle), _find_numpy())], bundle.extras
    try:
        folder = _make_real_folder(get_engine_folder(context).path)
    except OSError as error:
        raise SurefootError(f"Cannot make {error.filename} ({error.strerror}). Choose an Engine Folder.") from error
    carried, from_pypi = os.path.realpath(_ROOT / "engine"), get_preferences(context).torch_from_pypi
    return InstallRequest(task, _describe_origin(), folder, _find_interpreter(), carried, extras, paths, from_pypi)


def attach() -> None:
    """Before 4.2 Blender installs no wheels, so they are unpacked here, and put where MuJoCo can be imported."""
    if not __package__.startswith("bl_ext."):
        with suppress(SurefootError):  # Restore tries again, and gives the reason
            _exposed.append(str(_ensure_libraries(_require_bundle())))
            sys.path.append(_exposed[-1])


def detach() -> None:
    sys.path[:] = [path for path in sys.path if path not in _exposed]
    _exposed.clear()
    get_bundle.cache_clear()


def _require_bundle() -> Bundle:
    if obstacle := find_obstacle():
        raise SurefootError(obstacle)
    bundle = get_bundle()
    assert bundle
    return bundle


def _ensure_libraries(bundle: Bundle) -> Path:
    return bundle.find_installed() or bundle.ensure_unpacked(compat.get_user_folder() / "libraries")


def _make_real_folder(path: Path) -> str:
    """Windows redirects what the Microsoft Store's Blender writes. Another process needs the place where it went."""
    path.mkdir(parents=True, exist_ok=True)
    return os.path.realpath(path)


def _find_numpy() -> Path:
    return Path(np.__file__).parents[1]


def _find_interpreter() -> str:
    """`sys.executable` can be Blender itself, or another Python that was found on PATH."""
    name = "python.exe" if sys.platform == "win32" else f"python{sysconfig.get_python_version()}"
    places = Path(sys.base_prefix, "bin", name), Path(sys.base_prefix, name)
    return os.path.realpath(next(filter(os.path.exists, places), places[0]))


def _describe_origin() -> InstallOrigin:
    bundle = get_bundle()
    python = f"{sysconfig.get_python_version()} {sysconfig.get_platform()}"
    return InstallOrigin(python, bundle.extras_digest if bundle else "")
