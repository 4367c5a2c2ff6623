"""Finds or installs a Blender: one that is already installed, else the bpy wheel, else the distribution's package."""

import functools
import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .environment import VENV, BuildError, create_environment, pip, python_in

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

    def works(self) -> bool:
        run = ["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
        command = [str(self.program), *(run if self.has_interface else ["-c"]), "import bpy, numpy"]
        return (
            self.program.exists()
            and not subprocess.run(command, capture_output=True, env=self.environment()).returncode
        )


@functools.cache
def ensure_blender() -> Blender:
    if chosen := os.environ.get("BLENDER"):
        blender = Blender(Path(shutil.which(chosen) or chosen), has_interface=True)
        if not blender.works():
            raise BuildError(f"BLENDER is {chosen}, which does not start or has no numpy. Name another, or unset it.")
        return blender
    for source in (_find_installed, _install_wheel, _install_from_distribution):
        if found := source():
            return found
    raise BuildError("No Blender could be set up. Install it from blender.org, and put it on PATH or in BLENDER.")


def _find_installed() -> Blender | None:
    programs = [
        *map(Path, filter(None, [shutil.which("blender")])),
        Path("/Applications/Blender.app/Contents/MacOS/Blender"),
        *sorted(Path("C:/Program Files/Blender Foundation").glob("*/blender.exe"), reverse=True),
    ]
    candidates = [Blender(program, has_interface=True) for program in programs]
    return next(filter(Blender.works, [*candidates, Blender(python_in(_WHEEL_ENVIRONMENT), has_interface=False)]), None)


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
    return _find_installed()
