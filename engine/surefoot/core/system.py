"""What the engine's compiled libraries need of the operating system, and what to tell a user who lacks it."""

import ctypes
import os
import platform
import re
import sys
import sysconfig
from pathlib import Path

OLDEST_MACOS = 12
_MACHINES = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
_OLDEST_VISUAL_CPP = (14, 40)
_INSTALL_VISUAL_CPP = "Install Microsoft's vc_redist.x64.exe, and start again."
_LOAD_FAILURES = r"WinError (126|998|1114)\b|Could not find module|DLL load failed"


def name_platform() -> str:
    """As Blender names it, such as windows-x64. It is this process's, which an emulator may be running."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    machine = sysconfig.get_platform().rpartition("-")[2] if system == "windows" else platform.machine()
    return f"{system}-{_MACHINES.get(machine, machine)}"


def find_system_problem() -> str:
    """Why this computer cannot load the libraries, or "". Ask first: with an old runtime, MuJoCo crashes."""
    if sys.platform == "win32":
        runtime = find_visual_cpp()
        return judge_visual_cpp(_read_file_version(runtime) if runtime else None)
    return judge_macos(platform.mac_ver()[0]) if sys.platform == "darwin" else ""


def judge_visual_cpp(version: tuple[int, int] | None) -> str:
    if version and version >= _OLDEST_VISUAL_CPP:
        return ""
    found = "{}.{}".format(*version) if version else "none"
    needed = "{}.{}".format(*_OLDEST_VISUAL_CPP)
    return f"The engine needs the Visual C++ runtime {needed} or newer, and found {found}. {_INSTALL_VISUAL_CPP}"


def judge_macos(version: str) -> str:
    if not version or int(version.split(".")[0]) >= OLDEST_MACOS:
        return ""
    return f"The engine needs macOS {OLDEST_MACOS} or newer, as SciPy has no build for {version}. Update macOS."


def explain_load_failure(error: str) -> str:
    """The advice for an error that Windows gives when the Visual C++ runtime is old or missing, and else ""."""
    if not re.search(_LOAD_FAILURES, error):
        return ""
    return f"Windows could not load a library, as happens when the Visual C++ runtime is too old. {_INSTALL_VISUAL_CPP}"


def find_visual_cpp() -> Path | None:
    """The copy that the engine's Python would load. The one in Blender's own process is private to Blender."""
    folders = (Path(sys.base_prefix, "bin"), Path(sys.base_prefix), Path(os.environ.get("SYSTEMROOT", ""), "System32"))
    return next((file for folder in folders if (file := folder / "msvcp140.dll").is_file()), None)


def has_loaded_old_visual_cpp() -> bool:
    """Whether this process is bound to a runtime that is too old for MuJoCo, as some Blenders on Windows are."""
    if sys.platform != "win32":
        return False
    api, path = ctypes.CDLL("kernel32"), ctypes.create_unicode_buffer(32768)
    api.GetModuleHandleW.restype = ctypes.c_void_p
    if not (handle := api.GetModuleHandleW("msvcp140.dll")):
        return False
    api.GetModuleFileNameW(ctypes.c_void_p(handle), path, len(path))
    return bool(judge_visual_cpp(_read_file_version(Path(path.value))))


def _read_file_version(path: Path) -> tuple[int, int] | None:
    api = ctypes.CDLL("version")
    resource = ctypes.create_string_buffer(api.GetFileVersionInfoSizeW(str(path), None))
    fixed, length = ctypes.POINTER(ctypes.c_uint32)(), ctypes.c_uint()
    if not api.GetFileVersionInfoW(str(path), 0, len(resource), resource):
        return None
    if not api.VerQueryValueW(resource, "\\", ctypes.byref(fixed), ctypes.byref(length)):
        return None
    return divmod(fixed[2], 2**16)  # dwFileVersionMS of VS_FIXEDFILEINFO
