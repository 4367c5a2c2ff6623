"""A Windows Python with Blender's `bpy` wheel, under Wine. It is set up once, in build/windows/."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tools.environment import ROOT, BuildError, pip
from tools.wheels import Target

TARGET = Target("windows-x64", "3.11")
FOLDER = ROOT / "build" / "windows"
PYTHON = FOLDER / "python" / "python.exe"
OLD_RUNTIME = FOLDER / "old" / "msvcp140.dll"
"""Visual Studio 2019's, as Blender 4.2's program brings it."""
_BLENDER = ("bpy==4.2.*", "numpy==1.24.3", "requests")
_OVERRIDES = "mscoree,mshtml=;ucrtbase,msvcp140,msvcp140_atomic_wait,vcruntime140,vcruntime140_1=n,b"
"""No offer to download Mono or Gecko, and Microsoft's own runtime in place of Wine's."""


def set_up():
    if not (shutil.which(_name_wine()) and shutil.which("micromamba")):
        raise BuildError("This needs micromamba, and Wine on PATH or in WINE.")
    create = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64", "--channel=conda-forge", "--prefix"]
    if not OLD_RUNTIME.exists():
        subprocess.run([*create, OLD_RUNTIME.parent, "--no-deps", "vs2015_runtime=14.29"], check=True)
    if not PYTHON.exists():
        subprocess.run([*create, PYTHON.parent, f"python={TARGET.python}"], check=True)
    if not (libraries := PYTHON.parent / "Lib" / "site-packages").joinpath("bpy").exists():
        options = "--platform=win_amd64", f"--python-version={TARGET.python}", "--only-binary=:all:", "--no-compile"
        pip(Path(sys.executable), "install", *options, "--no-warn-conflicts", "--target", libraries, *_BLENDER)


def run(*arguments, **variables):
    """Returns the exit code and all that was printed. Paths become Windows paths."""
    command = [_name_wine(), *map(_to_windows, arguments)]
    variables = {name: _to_windows(value) for name, value in variables.items()}
    wine = {"WINEPREFIX": str(FOLDER / "prefix"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": _OVERRIDES}
    # A pipe would stay open for as long as Wine's services run, or an orphan.
    with (FOLDER / "output.txt").open("w+", errors="replace") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        code = subprocess.run(command, env=os.environ | wine | variables, timeout=3600, **streams).returncode
        output.seek(0)
        return code, output.read()


def _to_windows(value):
    return f"Z:{value}".replace("/", "\\") if isinstance(value, Path) else value


def _name_wine():
    return os.environ.get("WINE", "wine")
