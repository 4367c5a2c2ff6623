"""The checkout's virtual environment."""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
OLDEST_PYTHON = (3, 11)


class BuildError(Exception):
    """Its message says what failed and what to do; build.py shows it without a traceback."""


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def pip(python: Path, *arguments: str | Path) -> None:
    command = [python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    if subprocess.run(command).returncode:
        raise BuildError(f"pip {arguments[0]} failed. Its reason is above.")


def ensure_environment() -> Path:
    """The interpreter of .venv, with this checkout and its tools installed as pyproject.toml now asks."""
    python, stamp = python_in(VENV), VENV / "installed-from"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if python.exists() and stamp.exists() and stamp.read_text() == wanted:
        return python
    print(f"Setting up {VENV} ...", flush=True)
    if not python.exists() or subprocess.run([python, "-m", "pip", "--version"], capture_output=True).returncode:
        create_environment(VENV)
    pip(python, "install", "--editable", f"{ROOT}[dev]")
    stamp.write_text(wanted)
    return python


def create_environment(folder: Path) -> Path:
    if sys.version_info < OLDEST_PYTHON:
        raise BuildError("Surefoot needs Python {}.{} or newer. Run build.py with one.".format(*OLDEST_PYTHON))
    venv.create(folder, with_pip=True, symlinks=sys.platform != "win32")
    return python_in(folder)
