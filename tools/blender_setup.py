"""Finds or installs a Blender: one that is already installed, else the bpy wheel, else the distribution's package."""

import functools
import os
import platform
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .environment import OLDEST_PYTHON, VENV, BuildError, create_environment, pip, python_in

_WHEEL_ENVIRONMENT = VENV / "bpy"
"""A separate environment, because bpy pins its own numpy."""
_DEBIAN_PACKAGES = ("blender", "python3-numpy", "libopenblas0-pthread", "xvfb", "xauth", "libgl1-mesa-dri", "libegl1")


@dataclass(frozen=True)
class Blender:
    """`program` is Blender itself or, without an interface, a Python that can import bpy."""

    program: Path
    has_interface: bool

    def environment(self) -> dict[str, str]:
        variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        # A distribution's Blender takes its libraries from the first Python on PATH, which must be the system's.
        return {**variables, "PATH": os.pathsep.join([str(self.program.parent), *os.get_exec_path()])}

    @functools.cached_property
    def python_version(self) -> str:
        """As "3.11". It is empty if this Blender does not start, or has no numpy."""
        if not self.program.exists():
            return ""
        run = ["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
        code = "import bpy, numpy, sys; print('Python is %d.%d' % sys.version_info[:2], flush=True)"
        command = [str(self.program), *(run if self.has_interface else ["-c"]), code]
        found = re.search(
            rb"Python is (3\.\d+)", subprocess.run(command, capture_output=True, env=self.environment()).stdout
        )
        return found[1].decode() if found else ""

    def works(self) -> bool:
        return bool(self.python_version) and tuple(map(int, self.python_version.split("."))) >= OLDEST_PYTHON


@functools.cache
def ensure_blender() -> Blender:
    if os.environ.get("BLENDER") == "bpy":
        if wheel := ensure_bpy_wheel():
            return wheel
        raise BuildError("BLENDER is bpy, but that wheel has no build for this computer and Python. Unset it.")
    for source in (find_blender, _install_wheel, _install_from_distribution):
        if found := source():
            return found
    raise BuildError("No Blender could be set up. Install it from blender.org, and put it on PATH or in BLENDER.")


def find_blender() -> Blender | None:
    if (chosen := os.environ.get("BLENDER")) == "bpy":
        return ensure_blender()
    if chosen:
        blender = Blender(Path(shutil.which(chosen) or chosen), has_interface=True)
        if not blender.works():
            raise BuildError(f"BLENDER is {chosen}, which does not start, or lacks Python 3.11 or numpy. Name another.")
        return blender
    programs = [
        *map(Path, filter(None, [shutil.which("blender")])),
        Path("/Applications/Blender.app/Contents/MacOS/Blender"),
        *sorted(Path("C:/Program Files/Blender Foundation").glob("*/blender.exe"), reverse=True),
    ]
    candidates = [Blender(program, has_interface=True) for program in programs]
    return next(filter(Blender.works, [*candidates, Blender(python_in(_WHEEL_ENVIRONMENT), has_interface=False)]), None)


def ensure_bpy_wheel() -> Blender | None:
    """Blender as a Python module, or None where there is no such wheel."""
    blender = Blender(python_in(_WHEEL_ENVIRONMENT), has_interface=False)
    return blender if blender.works() else _install_wheel()


def _install_wheel() -> Blender | None:
    if sys.platform == "linux" and platform.machine() != "x86_64":
        return None  # there is no such wheel
    print("Installing Blender as the bpy wheel ...", flush=True)
    blender = Blender(create_environment(_WHEEL_ENVIRONMENT), has_interface=False)
    with suppress(BuildError):  # each bpy is made for one version of Python
        pip(blender.program, "install", "--only-binary", "bpy", "bpy")
        if blender.works():
            return blender
    shutil.rmtree(_WHEEL_ENVIRONMENT)
    return None


def _install_from_distribution() -> Blender | None:
    if not shutil.which("apt-get"):
        return None
    print(f"Installing with apt-get: {' '.join(_DEBIAN_PACKAGES)} ...", flush=True)
    apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"])
    subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *_DEBIAN_PACKAGES], stdout=subprocess.DEVNULL)
    return find_blender()
