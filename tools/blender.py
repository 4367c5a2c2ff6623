"""Runs a script in Blender, away from the user's own preferences and add-ons."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from surefoot.core.system import name_platform

from .blender_setup import Blender, ensure_blender
from .environment import BuildError
from .wheels import Target, ensure_mujoco

_VIRTUAL_SCREEN = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x800x24")
# The bpy module can hang or crash while the interpreter shuts down, long after the script has succeeded.
_RUN_WITH_WHEEL = (
    "import bpy, os, runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__'); "
    "sys.stdout.flush(); os._exit(0)"
)


def can_show_interface() -> bool:
    has_screen = sys.platform != "linux" or bool(shutil.which("xvfb-run") or os.environ.get("DISPLAY"))
    return has_screen and ensure_blender().has_interface


def run_in_blender(
    script: Path,
    args: Sequence[str | Path],
    profile_dir: Path,
    gui: bool = False,
    timeout: float = 900,
    options: Sequence[str] = (),
) -> str:
    """Runs `script`, and returns all that Blender printed. The script finds `args` after "--" in `sys.argv`.

    With `gui` it runs in the real interface, which takes simulated events, and must quit Blender from a timer.
    Raises `BuildError`, with the output, if the script raises or takes longer than `timeout` seconds.
    `options` go to the Blender program.
    """
    blender = ensure_blender()
    if gui and not can_show_interface():
        raise BuildError("The interface needs the Blender program, and a screen or xvfb. Install them.")
    mujoco = ensure_mujoco(Target(name_platform(), blender.python_version))
    variables = blender.environment() | make_profile(profile_dir.absolute()) | {"SUREFOOT_MUJOCO": str(mujoco)}
    # On quitting, Blender would overwrite the user's own session recovery in the system's temporary folder.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        subprocess.Popen(
            [*_make_command(blender, gui, options), str(script), "--", *map(str, args)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=variables | {"TMPDIR": scratch, "TEMP": scratch},
            start_new_session=True,
        ) as process,
    ):
        try:
            output = process.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired:
            _kill(process)
            raise BuildError(f"{process.communicate()[0]}\n{script} did not finish in {timeout:g} s.") from None
        except KeyboardInterrupt:
            _kill(process)
            raise
    if process.returncode:
        raise BuildError(f"{output}\n{script} failed in Blender, with exit code {process.returncode}.")
    return output


def _make_command(blender: Blender, gui: bool, options: Sequence[str]) -> list[str]:
    if not blender.has_interface:
        return [str(blender.program), "-c", _RUN_WITH_WHEEL]
    screen = _VIRTUAL_SCREEN if gui and shutil.which("xvfb-run") else ()
    mode = "--enable-event-simulate" if gui else "--background"
    return [*screen, str(blender.program), mode, *options, "-noaudio", "--python-exit-code", "1", "--python"]


def make_profile(folder: Path) -> dict[str, str]:
    """Makes a profile's folders, and returns the variables that name them. Blender ignores one that does not exist."""
    variables = {"BLENDER_USER_RESOURCES": str(folder)}
    for part in ("config", "scripts", "datafiles", "extensions"):
        (folder / part).mkdir(parents=True, exist_ok=True)
        variables[f"BLENDER_USER_{part.upper()}"] = str(folder / part)
    return variables


def _kill(process: "subprocess.Popen[str]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)  # the virtual screen too
